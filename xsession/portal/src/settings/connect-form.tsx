import { PlugZap } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Probe, Profile } from "../api/types";
import { embeddingProfiles, profiles } from "../state/profiles";
import { isAdmin, loadMe, me } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog } from "../ui/dialogs";
import { plural, windowSize } from "../ui/format";
import { Check, Field, Form, FormError, Submit, text, wholeNumber } from "../ui/forms";
import { chosenGroups, GroupsField } from "../ui/group-list";
import { Notice } from "../ui/states";
import { toast } from "../ui/toasts";
import { ProtocolFields } from "./protocol-fields";

const PROVIDERS = {
  OpenAI: "https://api.openai.com/v1",
  Anthropic: "https://api.anthropic.com/v1",
  Gemini: "https://generativelanguage.googleapis.com/v1beta/openai",
  OpenRouter: "https://openrouter.ai/api/v1",
  Mistral: "https://api.mistral.ai/v1",
  Groq: "https://api.groq.com/openai/v1",
  DeepSeek: "https://api.deepseek.com/v1",
  Ollama: "http://localhost:11434/v1",
};

const NATIVE: Record<string, Profile["protocol"]> = {
  [PROVIDERS.OpenAI]: "responses",
  [PROVIDERS.Anthropic]: "anthropic",
};
const [SMALLEST_WINDOW, LARGEST_WINDOW] = [2048, 1_000_000];

/** Asks browsers and password managers neither to fill in the sign-in password nor to keep the key. */
export const KEY_INPUT = {
  type: "password",
  autocomplete: "new-password",
  "data-1p-ignore": "",
  "data-lpignore": "true",
} as const;

export const URL_INPUT = {
  inputMode: "url",
  spellcheck: false,
  autocapitalize: "off",
  required: true,
} as const;

function ModelPicker({
  found,
  chosen,
  choose,
}: {
  found: Probe["models"];
  chosen: string[];
  choose(ids: string[]): void;
}) {
  const [filter, setFilter] = useState("");
  const words = filter.toLowerCase().split(/\s+/);
  const shown = found.filter(({ id }) => words.every((word) => id.toLowerCase().includes(word)));
  const toggle = (id: string) =>
    choose(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
  return (
    <fieldset class="field">
      <legend>
        Models <span class="connected">Connected · {plural(found.length, "model")} found</span>
      </legend>
      {found.length > 6 && (
        <input
          type="search"
          aria-label="Filter models"
          placeholder="Filter"
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <div class="picker">
        {shown.map(({ id, context_window }) => (
          <label key={id} class="check">
            <input type="checkbox" checked={chosen.includes(id)} onChange={() => toggle(id)} />
            <span>{id}</span>
            {context_window && <small>{windowSize(context_window)}</small>}
          </label>
        ))}
        {!shown.length && <p class="hint">No model matches that.</p>}
      </div>
    </fieldset>
  );
}

/** Adds one or several models from one endpoint and key. The key lives only in its input, never in state. */
export function ConnectForm() {
  const [url, setUrl] = useState("");
  const [found, setFound] = useState<Probe["models"] | null>(null);
  const [chosen, setChosen] = useState<string[]>([]);
  const [kind, setKind] = useState<Profile["kind"]>("chat");
  const [picked, pick] = useState<Profile["protocol"]>();
  const [suggested, suggest] = useState<Profile["protocol"]>();
  const protocol = picked ?? suggested ?? NATIVE[url.trim().replace(/\/$/, "")] ?? "chat";
  const key = useRef<HTMLInputElement>(null);
  const [probing, saving] = [useAction(), useAction()];

  const changeUrl = (value: string) => {
    setUrl(value);
    suggest(undefined);
    setFound(null);
    setChosen([]);
    probing.clear();
  };

  const probe = () => {
    saving.clear();
    return probing.run(async () => {
      const answer = await api.post<Probe>("profiles/probe/", {
        base_url: url,
        api_key: key.current?.value.trim(),
        protocol,
      });
      if (answer.suggested_protocol !== "chat") suggest(answer.suggested_protocol);
      setUrl(answer.base_url);
      setFound(answer.models);
      setChosen(answer.models.length === 1 ? answer.models.map(({ id }) => id) : []);
    });
  };

  const submit = async (data: FormData) => {
    const ids = [...new Set([...chosen, text(data, "model")])].filter(Boolean);
    if (!ids.length && !found) return probe();
    probing.clear();
    const reported = (id: string) => {
      const size = found?.find((model) => model.id === id)?.context_window;
      return size ? Math.min(Math.max(size, SMALLEST_WINDOW), LARGEST_WINDOW) : undefined;
    };
    const window = (id: string) => wholeNumber(data, "context_window") ?? reported(id);
    const shared = data.has("shared");
    const added = await api.post<Profile[]>("profiles/bulk/", {
      base_url: url,
      api_key: text(data, "api_key"),
      shared,
      groups: chosenGroups(data),
      protocol: kind === "chat" ? protocol : undefined,
      models: ids.map((model) => ({ model, kind, context_window: window(model) })),
    });
    if (shared && kind === "chat" && !me.value.tenant.default_profile) {
      await api.patch("tenant/", { default_profile: added[0]?.id });
      await loadMe();
    }
    await Promise.all([profiles.load(), embeddingProfiles.load()]);
    closeDialog();
    toast(`Added ${plural(added.length, "model")}.`);
  };

  const error = probing.error ?? saving.error;
  return (
    <Form action={saving} submit={submit}>
      <Field label="Base URL" name="base_url" error={error}>
        {(control) => (
          <>
            <input
              {...control}
              {...URL_INPUT}
              placeholder="https://api.example.com/v1"
              value={url}
              onInput={(event) => changeUrl(event.currentTarget.value)}
            />
            <div class="presets">
              {Object.entries(PROVIDERS).map(([name, address]) => (
                <button
                  key={name}
                  type="button"
                  class="chip outlined"
                  aria-pressed={url === address}
                  onClick={() => {
                    changeUrl(address);
                    key.current?.focus();
                  }}
                >
                  {name}
                </button>
              ))}
            </div>
          </>
        )}
      </Field>
      <Field
        label="API key"
        name="api_key"
        hint="Stored encrypted and never shown again. Leave it empty if the server needs none."
        error={error}
      >
        {(control) => (
          <div class="inline">
            <input {...control} {...KEY_INPUT} ref={key} />
            <button
              type="button"
              class="button"
              aria-busy={probing.busy}
              disabled={!url.trim()}
              onClick={probe}
            >
              <PlugZap />
              Test connection
            </button>
          </div>
        )}
      </Field>
      <FormError error={probing.error} shown={["base_url", "api_key"]} />
      {found?.length === 0 && (
        <Notice>Connected, but the endpoint lists no models. Type the model’s id below.</Notice>
      )}
      {!!found?.length && <ModelPicker found={found} chosen={chosen} choose={setChosen} />}
      <div class="pair">
        <Field
          label={found?.length ? "Another model id" : "Model id"}
          name="model"
          hint={found?.length ? "For one that is not listed." : "Or test the connection to pick from a list."}
        >
          {(control) => (
            <input
              {...control}
              spellcheck={false}
              autocapitalize="off"
              required={!!found && !chosen.length}
            />
          )}
        </Field>
        <Field
          label="Context window"
          name="context_window"
          hint="In tokens. If empty: as the endpoint reports, or 32,768."
        >
          {(control) => <input {...control} inputMode="numeric" />}
        </Field>
      </div>
      <ProtocolFields kind={kind} protocol={protocol} setKind={setKind} setProtocol={pick} error={error} />
      {isAdmin.value && (
        <Check
          name="shared"
          label="Share with the team"
          hint="Everyone can chat with it. Nobody can read the key."
          on={!me.value.tenant.personal_profiles}
        />
      )}
      {isAdmin.value && <GroupsField />}
      <FormError error={saving.error} shown={["base_url", "api_key"]} />
      <div class="actions">
        <Submit action={saving}>{chosen.length > 1 ? `Add ${chosen.length} models` : "Add model"}</Submit>
      </div>
    </Form>
  );
}
