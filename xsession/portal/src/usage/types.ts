// Amounts of money are strings, so that no digit is lost on the way.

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

export interface Group extends Sums {
  id: string;
  name: string;
}

export interface Report {
  currency: string;
  total: Sums;
  days: Group[];
  members: Group[];
  profiles: Group[];
  purposes: Group[];
}

export interface Limit {
  subject: "member" | "tenant";
  measure: "tokens" | "cost";
  limit: string;
  used: string;
  percent: number;
}

export interface Allowance {
  state: "ok" | "warning" | "exceeded";
  message: string;
  resets_at: string;
  currency: string;
  limits: Limit[];
}

export interface Quota {
  id: string;
  tokens: number | null;
  cost: string | null;
}
