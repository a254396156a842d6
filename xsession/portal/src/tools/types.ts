import type { Note } from "../api/types";

export interface ToolServer {
  id: string;
  name: string;
  url: string;
  has_token: boolean;
  approval: "ask" | "writes" | "never";
  shared: boolean;
  oauth_client_id: string;
  connected: boolean;
  editable: boolean;
}

export interface Tool {
  name: string;
  description: string;
  enabled: boolean;
  read_only: boolean;
  needs_approval: boolean;
  visibility: string[];
  app_uri: string | null;
  definition: { name: string; inputSchema: { type: "object"; properties?: Record<string, object> } };
}

export interface ToolListing {
  server: string;
  name: string;
  problem: Note | null;
  tools: Tool[];
}

export interface Run {
  id: string;
  /** Null for a call that an app made. */
  message: string | null;
  position: number;
  server: string | null;
  server_name: string;
  name: string;
  arguments: Record<string, unknown>;
  status:
    | "awaiting_approval"
    | "queued"
    | "running"
    | "completed"
    | "failed"
    | "denied"
    | "not_run"
    | "unknown";
  result: { text: string; truncated: boolean; images: { url: string }[] } | null;
  app_uri: string | null;
  session_id: string | null;
  duration_ms: number | null;
  ended_at: string | null;
}
