// The parts of the REST API's objects that the portal reads.

export type Role = "owner" | "admin" | "auditor" | "member";

export interface Page<T> {
  results: T[];
  next: string | null;
}

export interface Tenant {
  id: string;
  slug: string;
  name: string;
}

export interface Me {
  id: string;
  email: string;
  name: string;
  role: Role;
  scopes: string[];
  tenant: Tenant & { default_profile: string | null };
  tenants: Tenant[];
  notices: string[];
}

export interface Member {
  id: string;
  email: string;
  name: string;
  role: Role;
  awaiting_link_since: string | null;
  created_at: string;
}

export interface Invitation {
  id: string;
  email: string;
  role: Role;
  expires_at: string;
}

export interface Token {
  id: string;
  name: string;
  prefix: string;
  scopes: string[];
  expires_at: string | null;
  last_used_at: string | null;
  created_at: string;
}

export interface Profile {
  id: string;
  name: string;
  base_url: string;
  model: string;
  protocol: "chat" | "responses" | "anthropic";
  suggested_protocol: Profile["protocol"] | null;
  kind: "chat" | "embedding";
  summary_profile: string | null;
  web_search: boolean;
  has_api_key: boolean;
  context_window: number;
  max_output_tokens: number | null;
  safety_reserve: number | null;
  observed_window: number | null;
  input_price: string | null;
  output_price: string | null;
  cached_price: string | null;
  cache_write_price: string | null;
  tools: boolean;
  images: boolean;
  temperature: number | null;
  reasoning_effort: string;
  extra_fields: object;
  shared: boolean;
  owner: string;
  editable: boolean;
  is_default: boolean;
}

export interface Probe {
  base_url: string;
  suggested_protocol: Profile["protocol"];
  models: { id: string; context_window: number | null }[];
}

export interface Note {
  code: string;
  message: string;
}

export interface Turn {
  id: string;
  profile: string | null;
  status: "queued" | "running" | "awaiting_approval" | "completed" | "stopped" | "failed" | "interrupted";
  finish_reason: string | null;
  error: Note | null;
  notices: Note[];
}

export type MemoryMode = "off" | "conversation" | "personal";

export interface Conversation {
  id: string;
  title: string;
  profile: string | null;
  system_prompt: string;
  reasoning_effort: string;
  owner: string;
  session_id: string | null;
  tool_servers: string[];
  session_tools: boolean;
  project: string | null;
  pinned: boolean;
  memory: MemoryMode;
  /** False keeps it out of other chats' recall. */
  recallable: boolean;
  head: string | null;
  status: "active" | "archiving" | "archived" | "restoring";
  updated_at: string;
  last_turn: Turn | null;
  event_seq: number;
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: Record<string, unknown>;
}

export interface Attachment {
  id: string;
  name: string;
  media_type: string;
  size: number;
}

export interface Source {
  number: number;
  name: string;
  text: string;
  conversation?: string;
  message?: string;
  seq?: number;
  role?: Message["role"];
  created_at?: string;
  archive?: string;
  url?: string;
}

export interface Message {
  id: string;
  seq: number;
  parent: string | null;
  turn: string | null;
  role: "user" | "assistant" | "tool";
  content: string;
  reasoning: string | null;
  model: string | null;
  tool_calls: ToolCall[];
  tool_call_id: string | null;
  attachments: Attachment[];
  /** A draft that deltas began has none. */
  sources?: Source[];
  partial: boolean;
  pinned: boolean;
  /** Its own id and those of its other versions. Events leave it out. */
  versions?: string[];
  created_at: string;
}

export const isLive = (turn: Turn | null | undefined): boolean =>
  turn?.status === "queued" || turn?.status === "running" || turn?.status === "awaiting_approval";
