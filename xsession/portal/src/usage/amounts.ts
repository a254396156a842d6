import type { Sums } from "../api/types";
import { count } from "../ui/format";

export const tokensOf = (sums: Sums): number => sums.prompt_tokens + sums.completion_tokens;

/** Cents, except that a small amount keeps two digits and so never reads as nothing. */
export function money(amount: string | number, currency: string): string {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  const value = Number(amount);
  const shown = value.toLocaleString("en", value && value < 0.01 ? { maximumSignificantDigits: 2 } : digits);
  return `${shown} ${currency}`;
}

const about = (sums: Sums) => (sums.estimated_tokens ? "≈ " : "");

export const tokensText = (sums: Sums): string => about(sums) + count(tokensOf(sums));

export const costText = (sums: Sums, currency: string): string =>
  sums.calls && sums.unpriced_tokens === tokensOf(sums)
    ? "No price"
    : about(sums) + money(sums.cost, currency);
