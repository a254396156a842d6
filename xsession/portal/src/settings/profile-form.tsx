import { PlugZap } from "lucide-preact";
import { useState } from "preact/hooks";
import { type ApiError, api } from "../api/client";
import type { Profile } from "../api/types";
import { byName, embeddingProfiles, profiles } from "../state/profiles";
import { isAdmin, loadMe } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions } from "../ui/dialogs";
import { count } from "../ui/format";
import { Check, Field, Form, FormError, Submit, text, wholeNumber } from "../ui/forms";
import { chosenGroups, GroupsField } from "../ui/group-list";
import { Notice } from "../ui/states";
import { PRICES, PriceFields, pricesOf } from "../usage/prices";
import { KEY_INPUT, URL_INPUT } from "./connect-form";
import { PROTOCOLS, ProtocolFields } from "./protocol-fields";
import { SAMPLING, SamplingFields, samplingOf } from "./sampling";

const NUMBERS = [
  ["context_window", "Context window", "In tokens, from 2,048 to 1,000,000."],
  [
    "max_output_tokens",
    "Output limit",
    "For the answer and its reasoning. If empty: a quarter of the window, or more for a model that reasons.",
  ],
  ["safety_reserve", "Safety reserve", "For errors in the estimate. If empty: 1/32 of the window."],
] as const;
const SHOWN = [
  "name",
  "model",
  "base_url",
  "api_key",
  "kind",
  "protocol",
  "summary_profile",
  ...PRICES,
  ...SAMPLING,
  ...NUMBERS.map(([name]) => name),
];

/** An empty key field keeps the stored key, so it is sent only when typed or when its removal is asked for. */
function endpointOf(data: FormData) {
  const api_key = text(data, "api_key") || (data.has("remove_key") ? "" : undefined);
  const [base_url, model, kind] = ["base_url", "model", "kind"].map((name) => text(data, name));
  return { base_url, model, kind, protocol: text(data, "protocol") || undefined, api_key };
}

/** The fields that only a model for chats has. */
const chatSettingsOf = (data: FormData) => ({
  ...Object.fromEntries(NUMBERS.map(([name]) => [name, wholeNumber(data, name)])),
  ...samplingOf(data),
  summary_profile: text(data, "summary_profile") || null,
  tools: data.has("tools"),
  images: data.has("images"),
  web_search: data.has("web_search"),
});

function SummaryProfileField({ profile, error }: { profile: Profile; error: ApiError | null }) {
  const others = byName(profiles.rows.value ?? []).filter(({ id }) => id !== profile.id);
  if (!others.length) return null;
  return (
    <Field
      label="Summaries and titles are written by"
      name="summary_profile"
      hint="That model reads the chats that use this one. For a shared model, it must be shared too."
      error={error}
    >
      {(control) => (
        <select {...control}>
          <option value="">This model</option>
          {others.map(({ id, name }) => (
            <option key={id} value={id} selected={id === profile.summary_profile}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function ProfileForm({ profile }: { profile: Profile }) {
  const [saving, testing] = [useAction(), useAction()];
  const [works, setWorks] = useState(false);
  const [kind, setKind] = useState(profile.kind);
  const [protocol, setProtocol] = useState(profile.protocol);
  const suggested = kind === "chat" && protocol === profile.protocol && profile.suggested_protocol;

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
      ...(kind === "chat" && chatSettingsOf(data)),
      ...pricesOf(data),
      name: text(data, "name"),
      shared: isAdmin.value ? data.has("shared") : undefined,
      groups: isAdmin.value ? chosenGroups(data) : undefined,
    });
    await Promise.all([profiles.load(), embeddingProfiles.load(), loadMe()]);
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
      <ProtocolFields
        kind={kind}
        protocol={protocol}
        setKind={setKind}
        setProtocol={setProtocol}
        error={error}
      />
      {suggested && (
        <Notice
          tone="warning"
          action={
            <button type="button" class="button small" onClick={() => setProtocol(suggested)}>
              Use it
            </button>
          }
        >
          This model works better with {PROTOCOLS[suggested]} (protocol <code>{suggested}</code>), where it
          can reason while it uses tools.
        </Notice>
      )}
      {profile.observed_window && (
        <Notice tone="warning">
          The provider accepted only about {count(profile.observed_window)} tokens, so that is used as the
          window. Saving this form forgets it.
        </Notice>
      )}
      {kind === "chat" && (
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
      )}
      <PriceFields profile={profile} kind={kind} error={error} />
      {kind === "chat" && (
        <>
          <SamplingFields profile={profile} error={error} />
          <SummaryProfileField profile={profile} error={error} />
          <Check name="tools" label="The model can call tools" on={profile.tools} />
          <Check name="images" label="The model can see images" on={profile.images} />
          {protocol !== "chat" && (
            <Check
              name="web_search"
              label="The provider may search the web"
              hint="It charges for each search, and Usage does not count that."
              on={profile.web_search}
            />
          )}
        </>
      )}
      {isAdmin.value && <Check name="shared" label="Share with the team" on={profile.shared} />}
      {isAdmin.value && <GroupsField chosen={profile.groups} />}
      {profile.has_api_key && <Check name="remove_key" label="Remove the stored key" />}
      <FormError error={saving.error} shown={SHOWN} />
      <DialogActions>
        <Submit action={saving}>Save</Submit>
      </DialogActions>
    </Form>
  );
}
