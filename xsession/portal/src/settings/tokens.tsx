import { KeyRound, Plus } from "lucide-preact";
import { boot } from "../api/boot";
import { api } from "../api/client";
import type { NewToken, Token } from "../api/types";
import { Pages } from "../state/pages";
import { may, me } from "../state/session";
import { useAction } from "../ui/action";
import { confirmThen, DialogActions, openDialog, showSecret } from "../ui/dialogs";
import { day } from "../ui/format";
import { Check, Field, Fieldset, Form, FormError, Submit, text } from "../ui/forms";
import { Empty, Paged } from "../ui/states";
import { Heading, Row } from "./layout";
import { Scim } from "./scim";

const tokens = new Pages<Token>("tokens/");
const LIFETIMES = [
  ["90", "In 90 days"],
  ["30", "In 30 days"],
  ["365", "In a year"],
  ["", "Never"],
];

function TokenForm() {
  const action = useAction();
  const submit = async (data: FormData) => {
    const days = Number(text(data, "expires_at"));
    const made = await api.post<NewToken>("tokens/", {
      name: text(data, "name"),
      scopes: data.getAll("scopes"),
      expires_at: days ? new Date(Date.now() + days * 86_400_000).toISOString() : null,
    });
    void tokens.load();
    showSecret(
      "Your new token",
      "Copy it now. Only its hash is stored, so it cannot be shown again.",
      made.token,
    );
  };
  return (
    <Form action={action} submit={submit}>
      <div class="pair">
        <Field label="Name" name="name" hint="What will use it." error={action.error}>
          {(control) => <input {...control} required dir="auto" />}
        </Field>
        <Field label="Expires" name="expires_at" error={action.error}>
          {(control) => (
            <select {...control}>
              {LIFETIMES.map(([days, label]) => (
                <option key={label} value={days}>
                  {label}
                </option>
              ))}
            </select>
          )}
        </Field>
      </div>
      <Fieldset legend="Scopes" name="scopes">
        <div class="picker">
          {me.value.scopes.map((scope) => (
            <Check key={scope} name="scopes" value={scope} label={scope} on />
          ))}
        </div>
      </Fieldset>
      <FormError error={action.error} shown={["name", "expires_at"]} />
      <DialogActions>
        <Submit action={action}>Make the token</Submit>
      </DialogActions>
    </Form>
  );
}

function TokenRow({ token }: { token: Token }) {
  const revoke = () =>
    confirmThen({
      title: `Revoke ${token.name}?`,
      text: "Programs that use it lose access at once. So do the tokens and services made with it.",
      verb: "Revoke",
      run: () => api.delete(`tokens/${token.id}/`).then(tokens.load),
    });
  const expired = token.expires_at && Date.parse(token.expires_at) < Date.now();
  const detail = (
    <>
      <code>{token.prefix}…</code> ·{" "}
      {token.last_used_at ? `last used ${day(token.last_used_at)}` : "never used"} ·{" "}
      {token.expires_at ? `${expired ? "expired" : "expires"} ${day(token.expires_at)}` : "does not expire"}
      <br />
      {token.scopes.join(", ")}
    </>
  );
  return (
    <Row
      lead={<KeyRound />}
      title={token.name}
      tags={expired && <span class="tag">Expired</span>}
      detail={detail}
    >
      <button type="button" class="button small" onClick={revoke}>
        Revoke
      </button>
    </Row>
  );
}

export function Tokens() {
  const add = (
    <button type="button" class="button primary" onClick={() => openDialog("New token", <TokenForm />)}>
      <Plus />
      New token
    </button>
  );
  return (
    <>
      <Heading title="API tokens" action={add}>
        A token lets a program act as you in this team. The <a href={boot.urls.apiDocs}>API reference</a>{" "}
        shows how.
        {me.value.tenant.record_gateway &&
          " This team records calls through the gateway, with their answers, even if they have no session."}
      </Heading>
      <Paged from={tokens}>
        {(rows) =>
          rows.length ? (
            <ul class="card">
              {rows.map((token) => (
                <TokenRow key={token.id} token={token} />
              ))}
            </ul>
          ) : (
            <div class="card">
              <Empty icon={KeyRound} title="No tokens yet">
                <p>Everything these pages do, a program can do with a token.</p>
              </Empty>
            </div>
          )
        }
      </Paged>
      {may("scim") && <Scim onMade={tokens.load} />}
    </>
  );
}
