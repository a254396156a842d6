import { useEffect } from "preact/hooks";
import type { ApiError } from "../api/client";
import type { Profile } from "../api/types";
import { Field, text } from "../ui/forms";
import { allowance, loadAllowance } from "./allowance";

const LABELS = { input_price: "Prompt price", output_price: "Completion price" };

export const PRICES = Object.keys(LABELS) as (keyof typeof LABELS)[];

export const pricesOf = (data: FormData) =>
  Object.fromEntries(PRICES.map((name) => [name, text(data, name) || null]));

export function PriceFields({ profile, error }: { profile: Profile; error: ApiError | null }) {
  useEffect(() => void loadAllowance(), []);
  const hint = `${allowance.value?.currency ?? "The price"} for a million tokens. Optional.`;
  return (
    <div class="pair">
      {PRICES.map((name) => (
        <Field key={name} label={LABELS[name]} name={name} hint={hint} error={error}>
          {(control) => <input {...control} inputMode="decimal" defaultValue={profile[name] ?? ""} />}
        </Field>
      ))}
    </div>
  );
}
