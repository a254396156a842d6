// Giving a chat to another member, who must accept it.

import { api } from "../api/client";
import type { Conversation } from "../api/types";
import { memberName } from "../state/members";
import { navigate } from "../state/router";
import { me } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { Fieldset, Form, FormError, Submit, text } from "../ui/forms";
import { MemberList } from "../ui/member-list";
import { Notice } from "../ui/states";
import { toast } from "../ui/toasts";

function OfferForm({ conversation }: { conversation: Conversation }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    await api.post(`conversations/${conversation.id}/offer/`, { member: text(data, "member") });
    closeDialog();
    toast("Offered. It is yours until they accept.");
  };
  return (
    <Form action={action} submit={submit}>
      <p class="hint">
        They can read it at once. If they accept, they own all of it, with every version of each message, and
        you lose it. Your private model, tools, project and session stay with you, and the id of a session
        that they lack is blanked in its text.
      </p>
      <Fieldset legend="New owner" name="member">
        <div class="picker">
          <MemberList services>
            {(rows) =>
              rows
                .filter(({ id, role }) => id !== me.value.id && role !== "auditor")
                .map(({ id, name, email }) => (
                  <label key={id} class="check">
                    <input type="radio" name="member" value={id} required />
                    <span>
                      <bdi>{name || email}</bdi>
                      {name && <small>{email || "A service"}</small>}
                    </span>
                  </label>
                ))
            }
          </MemberList>
        </div>
      </Fieldset>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Offer it</Submit>
      </DialogActions>
    </Form>
  );
}

export const askToGive = (conversation: Conversation) =>
  openDialog("Give this chat away", <OfferForm conversation={conversation} />);

/** An open offer, as its giver or its taker sees it. The chat's socket tells of the outcome. */
export function OfferNotice({ conversation: { id, owner, offered_to } }: { conversation: Conversation }) {
  const action = useAction();
  const toMe = offered_to === me.value.id;
  if (!offered_to || !(toMe || owner === me.value.id)) return null;
  const button = (label: string, work: () => Promise<unknown>, style = "") => (
    <button
      type="button"
      class={`button small ${style}`}
      aria-busy={action.busy}
      onClick={() => action.run(work)}
    >
      {label}
    </button>
  );
  const end = () => api.delete(`conversations/${id}/offer/`);
  const actions = toMe ? (
    <>
      {button("Decline", () => end().then(() => navigate("/shared/")))}
      {button("Accept", () => api.post(`conversations/${id}/accept/`), "primary")}
    </>
  ) : (
    button("Withdraw", end)
  );
  return (
    <div class="column offer">
      <Notice action={actions}>
        <bdi>{memberName(toMe ? owner : offered_to)}</bdi>{" "}
        {toMe ? "offers you this chat as your own." : "has not accepted this chat yet."}
      </Notice>
      <FormError error={action.error} />
    </div>
  );
}
