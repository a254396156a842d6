import { PlugZap } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Profile } from "../api/types";
import { profiles } from "../state/profiles";
import { isAdmin, loadMe } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions } from "../ui/dialogs";
import { count } from "../ui/format";
import { Check, Field, Form, FormError, Submit, text, wholeNumber } from "../ui/forms";
import { Notice } from "../ui/states";
import { PRICES, PriceFields, pricesOf } from "../usage/prices";
import { KEY_INPUT, URL_INPUT } from "./connect-form";
import { SAMPLING, SamplingFields, samplingOf } from "./sampling";

const NUMBERS = [
  ["context_window", "Context window", "In tokens, from 8,192 to 1,000,000."],
  [
    "max_output_tokens",
    "Output limit",
    "Reserved for the answer. If empty: a quarter of the window, up to 8,192.",
  ],
  ["safety_reserve", "Safety reserve", "For errors in the estimate. If empty: 1/32 of the window."],
] as const;
const SHOWN = [
  "name",
  "model",
  "base_url",
  "api_key",
  ...PRICES,
  ...SAMPLING,
  ...NUMBERS.map(([name]) => name),
];

/** An empty key field keeps the stored key, so it is sent only when typed or when its removal is asked for. */
function endpointOf(data: FormData) {
  const api_key = text(data, "api_key") || (data.has("remove_key") ? "" : undefined);
  return { base_url: text(data, "base_url"), model: text(data, "model"), api_key };
}

export function ProfileForm({ profile }: { profile: Profile }) {
  const [saving, testing] = [useAction(), useAction()];
  const [works, setWorks] = useState(false);

  const test = (form: HTMLFormElement) => {
    setWorks(false);
    saving.clear();
    return testing.run(async () => {
      const endpoint = endpointOf(new FormData(form));
      await api.post("profiles/probe/", {
        ...endpoint,
        profile: endpoint.api_key === undefined ? profile.id : undefined,
      });
      setWorks(true);
    });
  };

  const submit = async (data: FormData) => {
    testing.clear();
    await api.patch(`profiles/${profile.id}/`, {
      ...endpointOf(data),
      ...Object.fromEntries(NUMBERS.map(([name]) => [name, wholeNumber(data, name)])),
      ...pricesOf(data),
      name: text(data, "name"),
      ...samplingOf(data),
      tools: data.has("tools"),
      images: data.has("images"),
      shared: isAdmin.value ? data.has("shared") : undefined,
    });
    await Promise.all([profiles.load(), loadMe()]);
    closeDialog();
  };

  const error = saving.error ?? testing.error;
  const keyHint = profile.has_api_key
    ? "A key is stored. Leave this empty to keep it; another host needs the key again."
    : "No key is stored.";
  return (
    <Form action={saving} submit={submit}>
      <div class="pair">
        <Field label="Name" name="name" error={error}>
          {(control) => <input {...control} required dir="auto" defaultValue={profile.name} />}
        </Field>
        <Field label="Model id" name="model" error={error}>
          {(control) => <input {...control} required spellcheck={false} defaultValue={profile.model} />}
        </Field>
      </div>
      <Field label="Base URL" name="base_url" error={error}>
        {(control) => <input {...control} {...URL_INPUT} defaultValue={profile.base_url} />}
      </Field>
      <Field label="API key" name="api_key" hint={keyHint} error={error}>
        {(control) => (
          <div class="inline">
            <input {...control} {...KEY_INPUT} />
            <button
              type="button"
              class="button"
              aria-busy={testing.busy}
              onClick={({ currentTarget }) => currentTarget.form && test(currentTarget.form)}
            >
              <PlugZap />
              Test connection
            </button>
          </div>
        )}
      </Field>
      {works && <Notice>The model answered.</Notice>}
      <FormError error={testing.error} shown={SHOWN} />
      {profile.observed_window && (
        <Notice tone="warning">
          The provider accepted only about {count(profile.observed_window)} tokens, so that is used as the
          window. Saving this form forgets it.
        </Notice>
      )}
      <div class="pair triple">
        {NUMBERS.map(([name, label, hint]) => (
          <Field key={name} label={label} name={name} hint={hint} error={error}>
            {(control) => (
              <input
                {...control}
                inputMode="numeric"
                required={name === "context_window"}
                defaultValue={String(profile[name] ?? "")}
              />
            )}
          </Field>
        ))}
      </div>
      <PriceFields profile={profile} error={error} />
      <SamplingFields profile={profile} error={error} />
      <Check name="tools" label="The model can call tools" on={profile.tools} />
      <Check name="images" label="The model can see images" on={profile.images} />
      {isAdmin.value && <Check name="shared" label="Share with the team" on={profile.shared} />}
      {profile.has_api_key && <Check name="remove_key" label="Remove the stored key" />}
      <FormError error={saving.error} shown={SHOWN} />
      <DialogActions>
        <Submit action={saving}>Save</Submit>
      </DialogActions>
    </Form>
  );
}
