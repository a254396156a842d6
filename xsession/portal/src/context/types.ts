import type { Note } from "../api/types";

export interface Gate {
  name: string;
  passed: boolean;
  detail: string;
}

export interface Summary {
  id: string;
  status: "preparing" | "prepared" | "committed" | "rejected" | "failed";
  origin: "automatic" | "manual" | "external" | "correction";
  plan: { through_seq: number };
  text: string;
  facts: string[];
  gates: Gate[];
  error: Note | null;
  model: string;
  rolled_back: boolean;
  created_at: string;
}

export interface Rule {
  id: string;
  text: string;
  message: string | null;
  edited: boolean;
}

export interface PersonalRule {
  id: string;
  text: string;
  created_at: string;
}

export interface Overview {
  context_window: number;
  output_reserve: number;
  safety_reserve: number;
  input_limit: number;
  estimated_tokens: number;
  pressure: number;
  level: "green" | "yellow" | "red";
  thresholds: Record<"prepare" | "commit" | "compact", number>;
  parts: Record<string, number>;
  first_seq: number | null;
  summary_id: string | null;
  summary_through_seq: number | null;
  last_compaction: Summary | null;
  constraints: Rule[];
  personal_rules: PersonalRule[];
  constraints_left_out: string[];
  pins: { id: string; tokens: number }[];
  notices: Note[];
}
