import type { ApiError } from "../api/client";
import type { Profile } from "../api/types";
import { Field } from "../ui/forms";

type Protocol = Profile["protocol"];
type Kind = Profile["kind"];

export const PROTOCOLS: Record<Protocol, string> = {
  chat: "Chat Completions",
  responses: "OpenAI Responses",
  anthropic: "Anthropic Messages",
};

/** What the model is for, and how its endpoint is spoken to. */
export function ProtocolFields(props: {
  kind: Kind;
  protocol: Protocol;
  setKind(kind: Kind): void;
  setProtocol(protocol: Protocol): void;
  error: ApiError | null;
}) {
  const embeds = props.kind === "embedding";
  return (
    <div class="pair">
      <Field
        label="Used for"
        name="kind"
        hint={embeds ? "It helps to search by meaning, and cannot chat." : undefined}
        error={props.error}
      >
        {(control) => (
          <select
            {...control}
            value={props.kind}
            onChange={(event) => props.setKind(event.currentTarget.value as Kind)}
          >
            <option value="chat">Chat</option>
            <option value="embedding">Embeddings</option>
          </select>
        )}
      </Field>
      {!embeds && (
        <Field
          label="Protocol"
          name="protocol"
          hint="Most servers speak Chat Completions."
          error={props.error}
        >
          {(control) => (
            <select
              {...control}
              value={props.protocol}
              onChange={(event) => props.setProtocol(event.currentTarget.value as Protocol)}
            >
              {Object.entries(PROTOCOLS).map(([value, name]) => (
                <option key={value} value={value}>
                  {name}
                </option>
              ))}
            </select>
          )}
        </Field>
      )}
    </div>
  );
}
