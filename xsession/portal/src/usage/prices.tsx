import { useEffect } from "preact/hooks";
import type { ApiError } from "../api/client";
import type { Profile } from "../api/types";
import { Field, text } from "../ui/forms";
import { allowance, loadAllowance } from "./allowance";

const LABELS = {
  input_price: "Prompt price",
  output_price: "Completion price",
  cached_price: "Cached prompt price",
  cache_write_price: "Cache write price",
};

export const PRICES = Object.keys(LABELS) as (keyof typeof LABELS)[];

export const pricesOf = (data: FormData) =>
  Object.fromEntries(PRICES.filter((name) => data.has(name)).map((name) => [name, text(data, name) || null]));

export function PriceFields({
  profile,
  kind,
  error,
}: {
  profile: Profile;
  kind: Profile["kind"];
  error: ApiError | null;
}) {
  useEffect(() => void loadAllowance(), []);
  const hint = (name: string) =>
    name.startsWith("cache")
      ? "If empty: the prompt price."
      : `${allowance.value?.currency ?? "The price"} for a million tokens. Optional.`;
  return (
    <div class="pair">
      {PRICES.slice(0, kind === "chat" ? undefined : 1).map((name) => (
        <Field key={name} label={LABELS[name]} name={name} hint={hint(name)} error={error}>
          {(control) => <input {...control} inputMode="decimal" defaultValue={profile[name] ?? ""} />}
        </Field>
      ))}
    </div>
  );
}
