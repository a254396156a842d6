import { boot } from "../api/boot";
import { api } from "../api/client";
import type { NewToken } from "../api/types";
import { me } from "../state/session";
import { useAction } from "../ui/action";
import { CopyButton } from "../ui/copy";
import { showSecret } from "../ui/dialogs";
import { Form, FormError, Submit } from "../ui/forms";
import { Heading } from "./layout";

/** What an admin gives their identity provider: the address, and a token that works only there. */
export function Scim({ onMade }: { onMade: () => void }) {
  const action = useAction();
  const submit = async () => {
    const made = await api.post<NewToken>("tokens/", { name: "SCIM", scopes: ["scim"] });
    onMade();
    showSecret(
      "Your SCIM token",
      "Paste it into your identity provider now. Only its hash is stored, so it cannot be shown again.",
      made.token,
    );
  };
  return (
    <>
      <Heading title="SCIM provisioning">
        Entra ID, Okta or another identity provider can add and deactivate members, and keep groups. The
        people it adds come in by <a href="/settings/sign-in/">single sign-on</a>.
      </Heading>
      <Form action={action} submit={submit} class="form card padded">
        <fieldset class="field">
          <legend>SCIM address</legend>
          <div class="copyable">
            <code>{boot.urls.scim}</code>
            <CopyButton label="Copy: SCIM address" text={() => boot.urls.scim} />
          </div>
        </fieldset>
        <p class="hint">
          The token works only at this address, and does not expire. Revoke it in the list above.
          {me.value.role !== "owner" &&
            " It stops if you leave the team or are no longer an admin, so it is best made by an owner."}
        </p>
        <FormError error={action.error} shown={[]} />
        <div class="actions">
          <Submit action={action}>Make a SCIM token</Submit>
        </div>
      </Form>
    </>
  );
}
