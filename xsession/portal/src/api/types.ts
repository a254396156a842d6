// Generated from the OpenAPI schema by `make api-types`. Do not edit.

export interface Schemas {
  AccessEnum: "read" | "write";
  ActionEnum: "archive" | "delete" | "move";
  Allowance: Allowance;
  AnswerSource: AnswerSource;
  Answers: Answers;
  ApprovalEnum: "ask" | "writes" | "never";
  Archive: Archive;
  ArchiveMatch: ArchiveMatch;
  ArchiveSearch: ArchiveSearch;
  ArchiveStatusEnum: "pending" | "stored" | "failed" | "restoring" | "restored";
  Arrived: Arrived;
  Attachment: Attachment;
  AttachmentKindEnum: "document" | "image";
  AuditEntry: AuditEntry;
  Authorization: Authorization;
  BlankEnum: "";
  BulkFailure: BulkFailure;
  BulkOutcome: BulkOutcome;
  Cap: Cap;
  Caps: Caps;
  Case: Case;
  CaseContext: CaseContext;
  CaseEntry: CaseEntry;
  CaseHit: CaseHit;
  CasePart: CasePart;
  CaseProblem: CaseProblem;
  CaseStatusEnum: "searching" | "ready" | "failed";
  ClosedSession: ClosedSession;
  Constraint: Constraint;
  Context: Context;
  Conversation: Conversation;
  ConversationStatusEnum: "active" | "archiving" | "archived" | "restoring" | "deleting";
  Delivery: Delivery;
  DeliveryAttempt: DeliveryAttempt;
  DeliveryStatusEnum: "pending" | "delivered" | "failed";
  Erasure: Erasure;
  ErasureCount: ErasureCount;
  ErasureNote: ErasureNote;
  ErasurePreview: ErasurePreview;
  Error: Error;
  FileHit: FileHit;
  FileText: FileText;
  Gate: Gate;
  Given: Given;
  GivenKind: GivenKind;
  Grant: Grant;
  GrantableRoleEnum: "admin" | "auditor" | "member";
  Group: Group;
  GroupSourceEnum: "admin" | "sso" | "scim";
  HandOverEnum: "projects" | "profiles" | "tool_servers" | "prompts" | "sessions" | "conversations";
  Hit: Hit;
  Hold: Hold;
  Import: Import;
  ImportProblem: ImportProblem;
  ImportStatusEnum: "running" | "completed" | "failed";
  Invitation: Invitation;
  Leaver: Leaver;
  LevelEnum: "green" | "yellow" | "red";
  Limit: Limit;
  Link: Link;
  ListedToolRun: ListedToolRun;
  MailChoices: MailChoices;
  Mailed: Mailed;
  Me: Me;
  Member: Member;
  MemoryEnum: "off" | "conversation" | "personal";
  MemorySettings: MemorySettings;
  MemoryStatus: MemoryStatus;
  Message: Message;
  MessageRoleEnum: "user" | "assistant" | "tool";
  ModelRatings: ModelRatings;
  NewInvitation: NewInvitation;
  NewToken: NewToken;
  Notice: Notice;
  Notification: Notification;
  NotificationKindEnum:
    | "tool_call.waiting"
    | "share.created"
    | "conversation.offered"
    | "offboarding.handed_over"
    | "offboarding.requested"
    | "deletion.requested"
    | "deletion.decided"
    | "review.queued"
    | "quota.low"
    | "job.failed"
    | "webhook.failing";
  NullEnum: null;
  Offboarding: Offboarding;
  OfferedModel: OfferedModel;
  Omission: Omission;
  OmissionKindEnum:
    | "file_missing"
    | "file_too_large"
    | "text_unread"
    | "part"
    | "hidden"
    | "setting"
    | "file_unused"
    | "problem";
  Omitted: Omitted;
  OriginEnum: "automatic" | "manual" | "external" | "correction";
  Owned: Owned;
  Parts: Parts;
  PathMessage: PathMessage;
  PendingAttachment: PendingAttachment;
  PersonalRule: PersonalRule;
  Pin: Pin;
  Plan: Plan;
  Policy: Policy;
  Preview: Preview;
  Probe: Probe;
  Problem: Problem;
  Profile: Profile;
  ProfileKindEnum: "chat" | "embedding";
  Project: Project;
  ProjectAccessEnum: "read" | "write" | "manage";
  ProjectFile: ProjectFile;
  ProjectFileStatusEnum: "reading" | "ready" | "failed";
  ProjectHit: ProjectHit;
  Prompt: Prompt;
  ProtocolEnum: "chat" | "responses" | "anthropic";
  Provider: Provider;
  Quota: Quota;
  Rating: Rating;
  RatingCounts: RatingCounts;
  Recovered: Recovered;
  RemoteState: RemoteState;
  RemoteStates: RemoteStates;
  Resend: Resend;
  RoleEnum: "owner" | "admin" | "auditor" | "member";
  ScopeEnum: "project" | "personal";
  ScopesEnum:
    | "conversations:read"
    | "conversations:write"
    | "profiles:read"
    | "profiles:write"
    | "tokens:read"
    | "tokens:write"
    | "members:read"
    | "tenant:write"
    | "audit:read"
    | "cases:read"
    | "scim";
  SecondAdmin: SecondAdmin;
  SentRating: SentRating;
  Service: Service;
  ServiceSecret: ServiceSecret;
  Session: Session;
  SessionReport: SessionReport;
  SessionShare: SessionShare;
  SessionUsage: SessionUsage;
  Share: Share;
  SignIn: SignIn;
  Stopped: Stopped;
  Summary: Summary;
  SummaryStatusEnum: "preparing" | "prepared" | "committed" | "rejected" | "failed";
  Sums: Sums;
  Tenant: Tenant;
  TenantName: TenantName;
  TenantPolicyPreview: TenantPolicyPreview;
  Thresholds: Thresholds;
  Token: Token;
  Tool: Tool;
  ToolCall: ToolCall;
  ToolCallStatusEnum:
    "awaiting_approval" | "queued" | "running" | "completed" | "failed" | "denied" | "not_run" | "unknown";
  ToolImage: ToolImage;
  ToolListing: ToolListing;
  ToolListings: ToolListings;
  ToolRun: ToolRun;
  ToolServer: ToolServer;
  Turn: Turn;
  TurnError: TurnError;
  TurnStatusEnum:
    "queued" | "running" | "awaiting_approval" | "completed" | "stopped" | "failed" | "interrupted";
  Unread: Unread;
  Usage: Usage;
  UsageGroup: UsageGroup;
  UsageReport: UsageReport;
  ValueEnum: "up" | "down";
  Webhook: Webhook;
  WebhookEventEnum:
    | "turn.ended"
    | "tool_call.waiting"
    | "session.reported"
    | "archive.stored"
    | "archive.restored"
    | "archive.failed"
    | "audit.recorded";
  WebhookSecret: WebhookSecret;
  WholeAnswer: WholeAnswer;
}
export interface Allowance {
  state: string;
  message: string;
  resets_at: string;
  currency: string;
  limits: Limit[];
}
export interface Limit {
  subject: string;
  group: string | null;
  group_name: string;
  measure: string;
  limit: string;
  used: string;
  percent: number;
}
export interface AnswerSource {
  number: number;
  kind: string;
  name: string;
  text: string;
  conversation?: string;
  message?: string;
  seq?: number;
  role?: "user" | "assistant" | "tool";
  created_at?: string;
  archive?: string;
  url?: string;
  file?: string;
  project?: string;
  page?: number;
  place?: string;
  offset?: number;
}
export interface Answers {
  answers: WholeAnswer[];
  next: string | null;
}
export interface WholeAnswer {
  id: string;
  seq: number;
  turn: string | null;
  role: "user" | "assistant" | "tool";
  author: string | null;
  author_name: string;
  content: string;
  reasoning: string;
  profile: string | null;
  model: string;
  tool_calls: ToolCall[];
  tool_call_id: string | null;
  attachments: Attachment[];
  sources: AnswerSource[];
  partial: boolean;
  pinned: boolean;
  created_at: string;
  parent: string | null;
  continuations: Message[];
}
export interface ToolCall {
  id: string;
  name: string;
  arguments: {
    [k: string]: unknown;
  };
}
export interface Attachment {
  id: string;
  name: string;
  kind: "document" | "image";
  media_type: string;
  size: number;
  characters: number;
}
export interface Message {
  id: string;
  seq: number;
  turn: string | null;
  role: "user" | "assistant" | "tool";
  author: string | null;
  author_name: string;
  content: string;
  reasoning: string;
  profile: string | null;
  model: string;
  tool_calls: ToolCall[];
  tool_call_id: string | null;
  attachments: Attachment[];
  sources: AnswerSource[];
  partial: boolean;
  pinned: boolean;
  created_at: string;
  parent: string | null;
}
export interface Archive {
  id: string;
  conversation: string;
  owner: string;
  session_id: string | null;
  title: string;
  profile: string | null;
  status: "pending" | "stored" | "failed" | "restoring" | "restored";
  progress: number;
  error: TurnError | null;
  message_count: number;
  size: number;
  sha256: string;
  reason: string;
  last_message_at: string;
  created_at: string;
  stored_at: string | null;
}
export interface TurnError {
  code: string;
  message: string;
}
export interface ArchiveMatch {
  archive: string;
  conversation: string;
  title: string;
  kind: string;
  name: string;
  message: string | null;
  seq: number | null;
  on_path: boolean;
  created_at: string;
  snippet: string;
  matches: [number, number, ...number[]][];
  error: string;
}
export interface ArchiveSearch {
  results: ArchiveMatch[];
  next: string | null;
  searched: number;
  remaining: number;
}
export interface Arrived {
  messages: number;
  pictures: number;
  files: number;
  projects: number;
  prompts: number;
  personal_rules: number;
  ratings: number;
  sessions: number;
  reports: number;
}
export interface AuditEntry {
  id: string;
  seq: number;
  created_at: string;
  action: string;
  actor: string;
  actor_id: string | null;
  address: string;
  tenant_id: string;
  object_type: string;
  object_id: string;
  reason: string;
  details: {
    [k: string]: unknown;
  };
  hash: string;
}
export interface Authorization {
  authorization_url: string;
}
export interface BulkFailure {
  id: string;
  code: string;
  message: string;
}
export interface BulkOutcome {
  done: string[];
  failed: BulkFailure[];
}
export interface Cap {
  measure: string;
  limit: string;
  used: string;
  percent: number;
}
export interface Caps {
  currency: string;
  caps: Cap[];
}
export interface Case {
  id: string;
  name: string;
  reason: string;
  /**
   * @maxItems 500
   */
  members: string[];
  query: string;
  since: string | null;
  until: string | null;
  status: "searching" | "ready" | "failed";
  progress: number;
  searched: number;
  total: number;
  hit_count: number;
  problem_count: number;
  problems: CaseProblem[];
  signer: string;
  opened_by: string;
  created_at: string;
  ended_at: string | null;
}
export interface CaseProblem {
  kind: string;
  id: string;
  message: string;
}
export interface CaseContext {
  hit: CaseHit;
  entries: CaseEntry[];
  earlier: number | null;
  later: number | null;
}
export interface CaseHit {
  id: string;
  number: number;
  kind: string;
  kept: string;
  subject_kind: string;
  subject: string;
  owner: string;
  author: string | null;
  conversation: string | null;
  title: string;
  message: string | null;
  seq: number | null;
  role: string;
  on_path: boolean;
  name: string;
  snippet: string;
  matches: [number, number, ...number[]][];
  created_at: string;
}
export interface CaseEntry {
  id: string;
  kind: string;
  kept: string;
  author: string | null;
  seq: number | null;
  role: string;
  on_path: boolean;
  created_at: string;
  is_hit: boolean;
  parts: CasePart[];
}
export interface CasePart {
  label: string;
  text: string;
  cut: boolean;
  matches: [number, number, ...number[]][];
}
export interface ClosedSession {
  session: Session;
  archived: string[];
  failed: BulkFailure[];
  remaining: number;
}
export interface Session {
  id: string;
  label: string;
  objective: string;
  status: string;
  progress:
    | string
    | number
    | {
        [k: string]: unknown;
      };
  creator: string;
  writable: boolean;
  deletable: boolean;
  created_at: string;
  updated_at: string;
}
export interface Constraint {
  id: string;
  number: number;
  text: string;
  message: string | null;
  seq: number;
  edited: boolean;
  replaces: number[];
  nominated: boolean;
  created_at: string;
}
export interface Context {
  context_window: number;
  output_reserve: number;
  safety_reserve: number;
  input_limit: number;
  estimated_tokens: number;
  pressure: number;
  level: "green" | "yellow" | "red";
  thresholds: Thresholds;
  parts: Parts;
  correction: number;
  first_seq: number | null;
  summary: string | null;
  summary_id: string | null;
  summary_through_seq: number | null;
  last_compaction: Summary | null;
  constraints: Constraint[];
  personal_rules: PersonalRule[];
  constraints_left_out: string[];
  pins: Pin[];
  notices: Notice[];
}
export interface Thresholds {
  prepare: number;
  commit: number;
  compact: number;
}
export interface Parts {
  system: number;
  summary: number;
  facts: number;
  pins: number;
  rules: number;
  notice: number;
  tools: number;
  messages: number;
  overhead: number;
}
export interface Summary {
  id: string;
  conversation: string;
  status: "preparing" | "prepared" | "committed" | "rejected" | "failed";
  origin: "automatic" | "manual" | "external" | "correction";
  plan: Plan;
  prompt: string | null;
  text: string;
  facts: string[];
  gates: Gate[];
  error: TurnError | null;
  model: string;
  rolled_back: boolean;
  created_at: string;
  committed_at: string | null;
}
export interface Plan {
  base: string | null;
  from_seq: number;
  through_seq: number;
  source_tokens: number;
}
export interface Gate {
  name: string;
  passed: boolean;
  detail: string;
}
export interface PersonalRule {
  id: string;
  text: string;
  created_at: string;
}
export interface Pin {
  id: string;
  seq: number;
  tokens: number;
}
export interface Notice {
  code: string;
  message: string;
}
export interface Conversation {
  id: string;
  title: string;
  profile: string | null;
  system_prompt: string;
  session_id: string | null;
  /**
   * @maxItems 20
   */
  tool_servers: string[];
  session_tools: boolean;
  project: string | null;
  pinned: boolean;
  memory: "off" | "conversation" | "personal";
  recallable: boolean;
  find_rules: boolean;
  reasoning_effort: string;
  owner: string;
  writable: boolean;
  several_authors: boolean;
  offered_to: string | null;
  head: string | null;
  status: "active" | "archiving" | "archived" | "restoring" | "deleting";
  last_turn: Turn | null;
  event_seq: number;
  created_at: string;
  updated_at: string;
}
export interface Turn {
  id: string;
  conversation: string;
  profile: string | null;
  started_by: string;
  status: "queued" | "running" | "awaiting_approval" | "completed" | "stopped" | "failed" | "interrupted";
  finish_reason: string | null;
  error: TurnError | null;
  usage: Usage;
  usage_estimated: boolean;
  previous_head: string | null;
  notices: Notice[];
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
}
export interface Usage {
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cache_write_tokens: number;
  reasoning_tokens: number;
}
export interface Delivery {
  id: string;
  event: string;
  payload: {
    [k: string]: unknown;
  };
  status: "pending" | "delivered" | "failed";
  attempts: DeliveryAttempt[];
  next_attempt_at: string | null;
  created_at: string;
}
export interface DeliveryAttempt {
  at: string;
  status: number | null;
  error: string;
  milliseconds: number;
}
export interface Erasure {
  member: string;
  status: string;
  requested_by: string;
  approved_by: string | null;
  needs_compaction: boolean;
  created_at: string;
  ended_at: string | null;
}
export interface ErasureCount {
  kind: string;
  label: string;
  count: number;
}
export interface ErasureNote {
  code: string;
  message: string;
}
export interface ErasurePreview {
  member: string;
  erasure: Erasure | null;
  failures: number;
  removes: ErasureCount[];
  affects_others: ErasureNote[];
  stops: ErasureNote[];
  remains: ErasureNote[];
}
export interface Error {
  code: string;
  message: string;
  fields?: {
    [k: string]: string[];
  };
}
export interface FileHit {
  id: string;
  name: string;
  page: number | null;
  place: string;
}
export interface FileText {
  text: string;
  next_offset: number | null;
  warnings: string[];
}
export interface Given {
  given: GivenKind[];
}
export interface GivenKind {
  kind: string;
  count: number;
  names: string[];
}
export interface Grant {
  id: string;
  name: string;
  client_id: string;
  scopes: string[];
  last_used_at: string | null;
  expires_at: string | null;
  created_at: string;
}
export interface Group {
  id: string;
  name: string;
  source: "admin" | "sso" | "scim";
  external_id: string;
  member_count: number;
  created_at: string;
  updated_at: string;
}
export interface Hit {
  created_at: string;
  snippet: string;
  offset: number;
  matches: [number, number, ...number[]][];
  conversation: string;
  title: string;
  message: string | null;
  seq: number | null;
  role: (("user" | "assistant" | "tool") | null) | null;
  on_path: boolean;
  file: FileHit | null;
}
export interface Hold {
  reason: string;
  id: string;
  member: string | null;
  conversation: string | null;
  placed_by: string;
  lift_requested_by: string | null;
  lifted_by: string | null;
  lifted_at: string | null;
  created_at: string;
}
export interface Import {
  id: string;
  name: string;
  status: "running" | "completed" | "failed";
  progress: number;
  imported: number;
  extended: number;
  skipped: number;
  problems: ImportProblem[];
  arrived: Arrived;
  omitted: Omitted[];
  created_at: string;
  ended_at: string | null;
}
export interface ImportProblem {
  conversation: string | null;
  message: string;
}
export interface Omitted {
  kind:
    | "file_missing"
    | "file_too_large"
    | "text_unread"
    | "part"
    | "hidden"
    | "setting"
    | "file_unused"
    | "problem";
  description: string;
  count: number;
  first: Omission[];
}
export interface Omission {
  kind:
    | "file_missing"
    | "file_too_large"
    | "text_unread"
    | "part"
    | "hidden"
    | "setting"
    | "file_unused"
    | "problem";
  name: string;
  within: string;
  conversation: string | null;
}
export interface Invitation {
  id: string;
  email: string;
  role: ("owner" | "admin" | "auditor" | "member") & string;
  expires_at: string;
  created_at: string;
}
export interface Leaver {
  member: string;
  active: boolean;
  owns: Owned[];
  second_admin: boolean;
  offboarding: Offboarding | null;
}
export interface Owned {
  kind: string;
  label: string;
  count: number;
  part: string | null;
  names: string[];
  note: string;
}
export interface Offboarding {
  id: string;
  member: string;
  to: string;
  hand_over: string[];
  status: string;
  problem: string;
  handed: {
    [k: string]: number;
  };
  skipped: {
    [k: string]: number;
  };
  requested_by: string;
  approved_by: string | null;
  created_at: string;
  ended_at: string | null;
}
export interface Link {
  link: string;
}
export interface ListedToolRun {
  id: string;
  conversation: string;
  turn: string | null;
  message: string | null;
  position: number;
  result_message: string | null;
  server: string | null;
  server_name: string;
  name: string;
  arguments: {
    [k: string]: unknown;
  };
  status:
    "awaiting_approval" | "queued" | "running" | "completed" | "failed" | "denied" | "not_run" | "unknown";
  result: Preview | null;
  app_uri: string | null;
  session_id: string | null;
  started_by: string | null;
  decided_by: string | null;
  duration_ms: number | null;
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
  conversation_title: string;
}
export interface Preview {
  text: string;
  truncated: boolean;
  images: ToolImage[];
}
export interface ToolImage {
  url: string;
  mime_type: string;
}
export interface MailChoices {
  available: boolean;
  kinds: {
    [k: string]: boolean;
  };
  labels: {
    [k: string]: string;
  };
}
export interface Mailed {
  mailed: boolean;
}
export interface Me {
  id: string;
  email: string;
  name: string;
  role: "owner" | "admin" | "auditor" | "member";
  scopes: string[];
  tenant: Tenant;
  tenants: TenantName[];
  sso_tenants: TenantName[];
  notices: string[];
}
export interface Tenant {
  id: string;
  slug: string;
  name: string;
  personal_profiles: boolean;
  personal_tool_servers: boolean;
  /**
   * @maxItems 200
   */
  allowed_hosts: string[];
  default_profile: string | null;
  record_gateway: boolean;
}
export interface TenantName {
  id: string;
  slug: string;
  name: string;
}
export interface Member {
  id: string;
  email: string;
  name: string;
  role: "owner" | "admin" | "auditor" | "member";
  awaiting_link_since: string | null;
  created_at: string;
}
export interface MemorySettings {
  memory: "off" | "conversation" | "personal";
  embedding_profile: string | null;
}
export interface MemoryStatus {
  pending: number;
  pending_embeddings: number;
  embedding_error: string | null;
  archives: number;
}
export interface ModelRatings {
  model: string;
  up: number;
  down: number;
}
export interface NewInvitation {
  id: string;
  email: string;
  role: ("owner" | "admin" | "auditor" | "member") & string;
  expires_at: string;
  created_at: string;
  link: string;
  mailed: boolean;
}
export interface NewToken {
  id: string;
  name: string;
  prefix: string;
  scopes: (
    | "conversations:read"
    | "conversations:write"
    | "profiles:read"
    | "profiles:write"
    | "tokens:read"
    | "tokens:write"
    | "members:read"
    | "tenant:write"
    | "audit:read"
    | "cases:read"
    | "scim"
  )[];
  expires_at: string | null;
  last_used_at: string | null;
  created_at: string;
  token: string;
}
export interface Notification {
  id: string;
  kind:
    | "tool_call.waiting"
    | "share.created"
    | "conversation.offered"
    | "offboarding.handed_over"
    | "offboarding.requested"
    | "deletion.requested"
    | "deletion.decided"
    | "review.queued"
    | "quota.low"
    | "job.failed"
    | "webhook.failing";
  text: string;
  path: string | null;
  actor: string | null;
  conversation: string | null;
  tool_call: string | null;
  project: string | null;
  session_id: string | null;
  details: {
    [k: string]: unknown;
  };
  read: boolean;
  created_at: string;
}
export interface OfferedModel {
  id: string;
  context_window: number | null;
}
export interface PathMessage {
  id: string;
  seq: number;
  turn: string | null;
  role: "user" | "assistant" | "tool";
  author: string | null;
  author_name: string;
  content: string;
  reasoning: string;
  profile: string | null;
  model: string;
  tool_calls: ToolCall[];
  tool_call_id: string | null;
  attachments: Attachment[];
  sources: AnswerSource[];
  partial: boolean;
  pinned: boolean;
  created_at: string;
  parent: string | null;
  versions?: string[];
}
export interface PendingAttachment {
  id: string;
  name: string;
  kind: "document" | "image";
  media_type: string;
  size: number;
  characters: number;
  warnings: string[];
}
export interface Policy {
  id: string;
  name: string;
  member: string | null;
  group: string | null;
  archive_after_days: number | null;
  review_after_days: number | null;
  least_age_days: number | null;
  enabled: boolean;
  last_run_at: string | null;
  created_at: string;
}
export interface Probe {
  base_url: string;
  suggested_protocol: "chat" | "responses" | "anthropic";
  models: OfferedModel[];
}
export interface Problem {
  code: string;
  message: string;
}
export interface Profile {
  id: string;
  name: string;
  base_url: string;
  model: string;
  protocol: "chat" | "responses" | "anthropic";
  suggested_protocol: (("chat" | "responses" | "anthropic") | null) | null;
  kind: "chat" | "embedding";
  summary_profile: string | null;
  has_api_key: boolean;
  context_window: number;
  max_output_tokens: number | null;
  safety_reserve: number | null;
  observed_window: number | null;
  input_price: string | null;
  output_price: string | null;
  cached_price: string | null;
  cache_write_price: string | null;
  web_search: boolean;
  tools: boolean;
  images: boolean;
  temperature: number | null;
  reasoning_effort: string;
  extra_fields: {
    [k: string]: unknown;
  };
  shared: boolean;
  /**
   * @maxItems 100
   */
  groups: string[];
  given_out: boolean;
  is_default: boolean;
  owner: string;
  editable: boolean;
  blocked: string | null;
  created_at: string;
}
export interface Project {
  id: string;
  name: string;
  system_prompt: string;
  /**
   * @maxItems 200
   */
  rules: string[];
  profile: string | null;
  /**
   * @maxItems 20
   */
  tool_servers: string[];
  owner: string;
  access: "read" | "write" | "manage";
  files_ready: number;
  files_reading: number;
  files_failed: number;
  created_at: string;
}
export interface ProjectFile {
  id: string;
  name: string;
  status: "reading" | "ready" | "failed";
  error: string;
  characters: number;
  warnings: string[];
  uploader: string | null;
  created_at: string;
}
export interface ProjectHit {
  created_at: string;
  snippet: string;
  offset: number;
  matches: [number, number, ...number[]][];
  project: string;
  project_name: string;
  file: FileHit;
}
export interface Prompt {
  id: string;
  name: string;
  text: string;
  shared: boolean;
  /**
   * @maxItems 100
   */
  groups: string[];
  owner: string;
  editable: boolean;
  created_at: string;
}
export interface Provider {
  issuer: string;
  client_id: string;
  has_client_secret: boolean;
  scopes: string;
  groups_claim: string;
  create_groups: boolean;
  group_roles: {
    /**
     * * `admin` - admin
     * * `auditor` - auditor
     * * `member` - member
     */
    [k: string]: "admin" | "auditor" | "member";
  };
  default_role: ("admin" | "auditor" | "member") | "";
  /**
   * @maxItems 100
   */
  domains: string[];
}
export interface Quota {
  id: string;
  group: string | null;
  tokens: number | null;
  cost: string | null;
}
export interface Rating {
  message: string;
  conversation: string;
  model: string;
  value: "up" | "down";
  comment: string;
  send_text: boolean;
  created_at: string;
}
export interface RatingCounts {
  models: ModelRatings[];
}
export interface Recovered {
  id: string;
  title: string;
  profile: string | null;
  system_prompt: string;
  session_id: string | null;
  /**
   * @maxItems 20
   */
  tool_servers: string[];
  session_tools: boolean;
  project: string | null;
  pinned: boolean;
  memory: "off" | "conversation" | "personal";
  recallable: boolean;
  find_rules: boolean;
  reasoning_effort: string;
  owner: string;
  writable: boolean;
  several_authors: boolean;
  offered_to: string | null;
  head: string | null;
  status: "active" | "archiving" | "archived" | "restoring" | "deleting";
  last_turn: Turn | null;
  event_seq: number;
  created_at: string;
  updated_at: string;
  message_count: number;
  notices: string[];
}
export interface RemoteState {
  server: string;
  server_name: string;
  state: {
    [k: string]: unknown;
  } | null;
  message: string;
}
export interface RemoteStates {
  servers: RemoteState[];
}
export interface Resend {
  queued: number;
}
export interface SecondAdmin {
  enabled: boolean;
  warning: string;
}
export interface SentRating {
  id: string;
  member: string;
  member_name: string;
  model: string;
  value: "up" | "down";
  comment: string;
  question: string | null;
  answer: string | null;
  created_at: string;
}
export interface Service {
  id: string;
  name: string;
  role: ("admin" | "auditor" | "member") & string;
  client_id: string;
  scopes: (
    | "conversations:read"
    | "conversations:write"
    | "profiles:read"
    | "profiles:write"
    | "tokens:read"
    | "tokens:write"
    | "members:read"
    | "tenant:write"
    | "audit:read"
    | "cases:read"
    | "scim"
  )[];
  secret_revoked: boolean;
  find_rules: boolean;
  turns_at_once: number | null;
  last_used_at: string | null;
  created_at: string;
}
export interface ServiceSecret {
  id: string;
  name: string;
  role: ("admin" | "auditor" | "member") & string;
  client_id: string;
  scopes: (
    | "conversations:read"
    | "conversations:write"
    | "profiles:read"
    | "profiles:write"
    | "tokens:read"
    | "tokens:write"
    | "members:read"
    | "tenant:write"
    | "audit:read"
    | "cases:read"
    | "scim"
  )[];
  secret_revoked: boolean;
  find_rules: boolean;
  turns_at_once: number | null;
  last_used_at: string | null;
  created_at: string;
  client_secret: string;
}
export interface SessionReport {
  id: string;
  summary: string;
  status: string;
  author: string;
  client: string;
  created_at: string;
}
export interface SessionShare {
  id: string;
  member: string | null;
  group: string | null;
  access: "read" | "write";
  created_at: string;
  conversations: boolean;
}
export interface SessionUsage {
  calls: number;
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cache_write_tokens: number;
  reasoning_tokens: number;
  estimated_tokens: number;
  unpriced_tokens: number;
  cost: string;
  currency: string;
}
export interface Share {
  id: string;
  member: string | null;
  group: string | null;
  access: "read" | "write";
  created_at: string;
}
export interface SignIn {
  require_second_factor: boolean;
  require_sso: boolean;
  owners_with_password: number;
  sso: Provider | null;
  sso_url: string;
  redirect_uri: string;
}
export interface Stopped {
  id: string;
  name: string;
  host: string;
  owner: string;
  owner_name: string;
  given_out: boolean;
  reason: string;
  conversations: number | null;
}
export interface Sums {
  calls: number;
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cache_write_tokens: number;
  reasoning_tokens: number;
  estimated_tokens: number;
  unpriced_tokens: number;
  cost: string;
}
export interface TenantPolicyPreview {
  profiles: Stopped[];
  profile_count: number;
  tool_servers: Stopped[];
  tool_server_count: number;
  conversation_count: number;
  members_without_model: number;
}
export interface Token {
  id: string;
  name: string;
  prefix: string;
  scopes: (
    | "conversations:read"
    | "conversations:write"
    | "profiles:read"
    | "profiles:write"
    | "tokens:read"
    | "tokens:write"
    | "members:read"
    | "tenant:write"
    | "audit:read"
    | "cases:read"
    | "scim"
  )[];
  expires_at: string | null;
  last_used_at: string | null;
  created_at: string;
}
export interface Tool {
  name: string;
  model_name: string;
  description: string;
  enabled: boolean;
  read_only: boolean;
  needs_approval: boolean;
  visibility: string[];
  app_uri: string | null;
  definition: {
    [k: string]: unknown;
  };
}
export interface ToolListing {
  server: string;
  name: string;
  problem: Problem | null;
  tools: Tool[];
}
export interface ToolListings {
  servers: ToolListing[];
}
export interface ToolRun {
  id: string;
  conversation: string;
  turn: string | null;
  message: string | null;
  position: number;
  result_message: string | null;
  server: string | null;
  server_name: string;
  name: string;
  arguments: {
    [k: string]: unknown;
  };
  status:
    "awaiting_approval" | "queued" | "running" | "completed" | "failed" | "denied" | "not_run" | "unknown";
  result: Preview | null;
  app_uri: string | null;
  session_id: string | null;
  started_by: string | null;
  decided_by: string | null;
  duration_ms: number | null;
  created_at: string;
  started_at: string | null;
  ended_at: string | null;
}
export interface ToolServer {
  id: string;
  name: string;
  url: string;
  has_token: boolean;
  approval: "ask" | "writes" | "never";
  shared: boolean;
  /**
   * @maxItems 100
   */
  groups: string[];
  given_out: boolean;
  oauth_client_id: string;
  connected: boolean;
  owner: string;
  editable: boolean;
  blocked: string | null;
  created_at: string;
}
export interface Unread {
  unread: number;
}
export interface UsageGroup {
  calls: number;
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cache_write_tokens: number;
  reasoning_tokens: number;
  estimated_tokens: number;
  unpriced_tokens: number;
  cost: string;
  id: string;
  name: string;
}
export interface UsageReport {
  since: string;
  until: string;
  currency: string;
  total: Sums;
  days: UsageGroup[];
  members: UsageGroup[];
  groups: UsageGroup[];
  profiles: UsageGroup[];
  purposes: UsageGroup[];
}
export interface Webhook {
  id: string;
  name: string;
  url: string;
  events: (
    | "turn.ended"
    | "tool_call.waiting"
    | "session.reported"
    | "archive.stored"
    | "archive.restored"
    | "archive.failed"
    | "audit.recorded"
  )[];
  member: string | null;
  enabled: boolean;
  problem: string;
  owner: string;
  created_at: string;
}
export interface WebhookSecret {
  id: string;
  name: string;
  url: string;
  events: (
    | "turn.ended"
    | "tool_call.waiting"
    | "session.reported"
    | "archive.stored"
    | "archive.restored"
    | "archive.failed"
    | "audit.recorded"
  )[];
  member: string | null;
  enabled: boolean;
  problem: string;
  owner: string;
  created_at: string;
  secret: string;
}
