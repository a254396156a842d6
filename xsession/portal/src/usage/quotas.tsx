import { Building2, Plus, Users } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { ApiError, api } from "../api/client";
import type { Quota } from "../api/types";
import { Heading, Row } from "../settings/layout";
import { groupName } from "../state/groups";
import { Listing } from "../state/listing";
import { memberById } from "../state/members";
import { isAdmin } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { count, initial } from "../ui/format";
import { Field, Fieldset, Form, FormError, Submit, text, wholeNumber } from "../ui/forms";
import { GroupList } from "../ui/group-list";
import { MemberList } from "../ui/member-list";
import { Gradually, Loaded } from "../ui/states";
import { toastError } from "../ui/toasts";
import { allowance, loadAllowance } from "./allowance";
import { money } from "./amounts";

const quotas = new Listing<Quota>("quotas/");
const SHARED = [
  { id: "tenant", title: "The whole team", lead: <Building2 /> },
  { id: "members", title: "Each member", lead: <Users /> },
];

const reload = () => Promise.all([quotas.load(), loadAllowance()]);
const quotaOf = (id?: string) => quotas.rows.value?.find((quota) => quota.id === id);
const currency = () => allowance.value?.currency ?? "";

const choice = (name: string, id: string, label: string) => (
  <label key={id} class="check">
    <input type="radio" name={name} value={id} required />
    <bdi>{label}</bdi>
  </label>
);

function WhichMember() {
  return (
    <Fieldset legend="Member" name="member" hint="This takes the place of the quota for each member.">
      <div class="picker">
        <MemberList services>
          {(rows) => rows.map((member) => choice("member", member.id, member.email || member.name))}
        </MemberList>
      </div>
    </Fieldset>
  );
}

function WhichGroup() {
  return (
    <Fieldset legend="Group" name="group" hint="Its members share this amount. Their other quotas apply too.">
      <div class="picker">
        <GroupList empty={<p class="hint">The team has no groups yet.</p>}>
          {(rows) => rows.map((group) => choice("group", group.id, group.name))}
        </GroupList>
      </div>
    </Fieldset>
  );
}

/** With no `id`, it asks which member or group. */
function QuotaForm({ id, forGroup }: { id?: string; forGroup?: boolean }) {
  const action = useAction();
  const quota = quotaOf(id);
  const submit = async (data: FormData) => {
    const kind = forGroup ? "group" : "member";
    const subject = id ?? text(data, kind);
    if (!subject) throw new ApiError(400, "invalid", "", { [kind]: `Choose a ${kind}.` });
    await api.patch(`quotas/${subject}/`, {
      tokens: wholeNumber(data, "tokens"),
      cost: text(data, "cost") || null,
    });
    await reload();
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      {!id && (forGroup ? <WhichGroup /> : <WhichMember />)}
      <div class="pair">
        <Field
          label="Tokens a month"
          name="tokens"
          hint="Such as 500k or 2M. If empty: no limit."
          error={action.error}
        >
          {(control) => <input {...control} defaultValue={String(quota?.tokens ?? "")} />}
        </Field>
        <Field
          label="Cost a month"
          name="cost"
          hint={`In ${currency()}. If empty: no limit.`}
          error={action.error}
        >
          {(control) => <input {...control} inputMode="decimal" defaultValue={quota?.cost ?? ""} />}
        </Field>
      </div>
      <FormError error={action.error} shown={["tokens", "cost"]} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

function QuotaRow(props: { id: string; title: string; lead: ComponentChildren; removable?: boolean }) {
  const { id, title } = props;
  const { tokens = null, cost = null } = quotaOf(id) ?? {};
  const limits = [tokens !== null && `${count(tokens)} tokens`, cost !== null && money(cost, currency())];
  const remove = () => api.delete(`quotas/${id}/`).then(reload, toastError);
  return (
    <Row lead={props.lead} title={title} detail={limits.filter(Boolean).join(" · ") || "No limit"}>
      {isAdmin.value && props.removable && (
        <button type="button" class="button quiet small" onClick={remove}>
          Remove
        </button>
      )}
      {isAdmin.value && (
        <button type="button" class="button small" onClick={() => openDialog(title, <QuotaForm id={id} />)}>
          Edit
        </button>
      )}
    </Row>
  );
}

function MemberQuota({ id }: { id: string }) {
  const title = memberById(id)?.email || memberById(id)?.name || "…";
  return <QuotaRow id={id} title={title} lead={initial(title)} removable />;
}

export function Quotas() {
  const add = isAdmin.value && (
    <div class="actions">
      <button type="button" class="button" onClick={() => openDialog("A member’s own quota", <QuotaForm />)}>
        <Plus />
        Quota for one member
      </button>
      <button
        type="button"
        class="button"
        onClick={() => openDialog("A group’s quota", <QuotaForm forGroup />)}
      >
        <Plus />
        Quota for a group
      </button>
    </div>
  );
  return (
    <>
      <Heading title="Monthly quotas" action={add}>
        People are warned at 80%. At 100% no model is called until the next month begins, in UTC.
      </Heading>
      <Loaded from={quotas}>
        {(rows) => (
          <Gradually rows={rows.filter((quota) => !SHARED.some(({ id }) => id === quota.id))}>
            {(shown) => (
              <ul class="card" aria-label="Monthly quotas">
                {SHARED.map((row) => (
                  <QuotaRow key={row.id} {...row} />
                ))}
                {shown.map(({ id, group }) =>
                  group ? (
                    <QuotaRow
                      key={id}
                      id={id}
                      title={`${groupName(id)}, together`}
                      lead={<Users />}
                      removable
                    />
                  ) : (
                    <MemberQuota key={id} id={id} />
                  ),
                )}
              </ul>
            )}
          </Gradually>
        )}
      </Loaded>
    </>
  );
}
