import { Box, Wrench } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import type { Stopped, Tenant, TenantPolicyPreview } from "../api/types";
import { profiles } from "../state/profiles";
import { isAdmin, loadMe, me } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { Check, Field, Form, FormError, Submit, text } from "../ui/forms";
import { Notice } from "../ui/states";
import { toast, toastError } from "../ui/toasts";
import { Heading, Row } from "./layout";

type Policy = Pick<Tenant, "personal_profiles" | "personal_tool_servers" | "allowed_hosts">;

const counted = (count: number, one: string) => `${count} ${one}${count === 1 ? "" : "s"}`;

function StoppedRow({ stopped }: { stopped: Stopped }) {
  const { name, given_out, owner_name, host, conversations, reason } = stopped;
  const facts = [given_out ? "shared" : owner_name, host, !!conversations && counted(conversations, "chat")];
  const detail = (
    <>
      {facts.filter(Boolean).join(" · ")}
      <br />
      {reason}
    </>
  );
  return <Row lead={conversations === null ? <Wrench /> : <Box />} title={name} detail={detail} />;
}

function Review({ policy, preview }: { policy: Policy; preview: TenantPolicyPreview }) {
  const action = useAction();
  const stopped = [...preview.profiles, ...preview.tool_servers];
  const unlisted = preview.profile_count + preview.tool_server_count - stopped.length;
  const save = async () => {
    await api.patch("tenant/", policy);
    await Promise.all([loadMe(), profiles.load()]);
    closeDialog();
    toast("The policy is saved.");
  };
  return (
    <Form action={action} submit={save}>
      {stopped.length ? (
        <>
          <p>
            This blocks {counted(preview.profile_count, "model")} and{" "}
            {counted(preview.tool_server_count, "tool server")}.{" "}
            {!!preview.conversation_count &&
              `${counted(preview.conversation_count, "chat")} will need another model. `}
            Nothing is deleted.
          </p>
          {!!preview.members_without_model && (
            <Notice tone="warning">
              {counted(preview.members_without_model, "member")} will have no allowed model. Share one with
              them first.
            </Notice>
          )}
          <ul class="card">
            {stopped.map((each) => (
              <StoppedRow key={each.id} stopped={each} />
            ))}
          </ul>
          {unlisted > 0 && <p class="hint">And {unlisted} more.</p>}
        </>
      ) : (
        <p>This blocks no model or tool server that the team has now.</p>
      )}
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action} danger={!!stopped.length}>
          Save the policy
        </Submit>
      </DialogActions>
    </Form>
  );
}

function PolicyForm({ personal_profiles, personal_tool_servers, allowed_hosts }: Policy) {
  const action = useAction();
  const review = async (data: FormData) => {
    const policy = {
      personal_profiles: data.has("personal_profiles"),
      personal_tool_servers: data.has("personal_tool_servers"),
      allowed_hosts: text(data, "allowed_hosts").match(/\S.*/g) ?? [],
    };
    const preview = await api.post<TenantPolicyPreview>("tenant/policy-preview/", policy);
    openDialog("What will stop", <Review policy={policy} preview={preview} />, { wide: true });
  };
  return (
    <Form action={action} submit={review} class="form card padded">
      <Check
        name="personal_profiles"
        label="Allow personal models"
        hint="Otherwise only models that an admin shares, with the team or a group, are called."
        on={personal_profiles}
      />
      <Check
        name="personal_tool_servers"
        label="Allow personal tool servers"
        hint="Otherwise only tool servers that an admin shares are called."
        on={personal_tool_servers}
      />
      <Field
        label="Allowed hosts"
        name="allowed_hosts"
        hint="One on each line, such as api.example.com or *.example.com. It holds for shared ones too. Empty allows any."
      >
        {(control) => (
          <textarea {...control} rows={5} spellcheck={false} defaultValue={allowed_hosts.join("\n")} />
        )}
      </Field>
      <FormError error={action.error} />
      <div class="actions">
        <Submit action={action}>Review and save</Submit>
      </div>
    </Form>
  );
}

function PolicyFacts({ personal_profiles, personal_tool_servers, allowed_hosts }: Policy) {
  const hosts = allowed_hosts.length ? `only at ${allowed_hosts.join(", ")}` : "at any host";
  const detail = (personal: boolean) => `${personal ? "Your own and shared" : "Only shared"} ones, ${hosts}.`;
  return (
    <ul class="card">
      <Row lead={<Box />} title="Models" detail={detail(personal_profiles)} />
      <Row lead={<Wrench />} title="Tool servers" detail={detail(personal_tool_servers)} />
    </ul>
  );
}

export function PolicyPage() {
  useEffect(() => void loadMe().catch(toastError), []);
  const { personal_profiles, personal_tool_servers, allowed_hosts } = me.value.tenant;
  const policy = { personal_profiles, personal_tool_servers, allowed_hosts };
  return (
    <>
      <Heading title="Policy">Where the team’s text may be sent. It is checked at every call.</Heading>
      {isAdmin.value ? <PolicyForm key={JSON.stringify(policy)} {...policy} /> : <PolicyFacts {...policy} />}
    </>
  );
}
