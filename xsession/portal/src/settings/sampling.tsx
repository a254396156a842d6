import { ApiError } from "../api/client";
import type { Profile } from "../api/types";
import { Field, text } from "../ui/forms";

export const SAMPLING = ["temperature", "reasoning_effort", "extra_fields"];

export function samplingOf(data: FormData) {
  let extra_fields: unknown;
  try {
    extra_fields = JSON.parse(text(data, "extra_fields") || "{}");
  } catch (error) {
    throw new ApiError(400, "invalid", "", { extra_fields: `This is not JSON. ${(error as Error).message}` });
  }
  const temperature = text(data, "temperature").replace(",", ".") || null;
  return { temperature, reasoning_effort: text(data, "reasoning_effort"), extra_fields };
}

export function SamplingFields({ profile, error }: { profile: Profile; error: ApiError | null }) {
  const extra = Object.keys(profile.extra_fields).length ? JSON.stringify(profile.extra_fields) : "";
  return (
    <>
      <div class="pair">
        <Field
          label="Temperature"
          name="temperature"
          hint="From 0 to 2. If empty: the provider’s own."
          error={error}
        >
          {(control) => (
            <input {...control} inputMode="decimal" defaultValue={String(profile.temperature ?? "")} />
          )}
        </Field>
        <Field
          label="Reasoning effort"
          name="reasoning_effort"
          hint="Such as low, medium or high."
          error={error}
        >
          {(control) => <input {...control} spellcheck={false} defaultValue={profile.reasoning_effort} />}
        </Field>
      </div>
      <Field
        label="Extra request fields"
        name="extra_fields"
        hint="A JSON object, added to every request. Whoever may use this model can read it."
        error={error}
      >
        {(control) => (
          <textarea
            {...control}
            rows={2}
            spellcheck={false}
            placeholder={'{"top_p": 0.9}'}
            defaultValue={extra}
          />
        )}
      </Field>
    </>
  );
}
