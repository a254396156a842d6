import { Ellipsis, Pencil, Plus, Trash2, UsersRound } from "lucide-preact";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Group } from "../api/types";
import { groupSize, groups } from "../state/groups";
import { isAdmin } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { GroupList } from "../ui/group-list";
import { Menu, MenuItem } from "../ui/menu";
import { Empty } from "../ui/states";
import { changed, GivenList, KEEPERS, showGroup, version } from "./group-details";
import { Heading, Row } from "./layout";

function GroupForm({ group }: { group?: Group }) {
  const action = useAction();
  const [source, setSource] = useState(group?.source ?? "admin");
  const submit = async (data: FormData) => {
    const fields = { name: text(data, "name"), source, external_id: text(data, "external_id") };
    const saved = await (group
      ? api.patch<Group>(`groups/${group.id}/`, fields)
      : api.post<Group>("groups/", fields));
    groups.put(saved);
    changed();
    if (group || source !== "admin") closeDialog();
    else showGroup(saved, { adding: true });
  };
  const claimHint = group
    ? "Changing it empties the group until its people sign in again."
    : "As the provider sends it in the groups claim. People join and leave when they sign in.";
  return (
    <Form action={action} submit={submit}>
      <Field label="Name" name="name">
        {(control) => <input {...control} required dir="auto" defaultValue={group?.name} />}
      </Field>
      {!group && (
        <Field label="Its members are kept by" name="source">
          {(control) => (
            <select
              {...control}
              onChange={(event) => setSource(event.currentTarget.value as Group["source"])}
            >
              <option value="admin">Admins</option>
              <option value="sso">Single sign-on</option>
            </select>
          )}
        </Field>
      )}
      {source === "sso" && (
        <Field label="Claim value" name="external_id" hint={claimHint}>
          {(control) => <input {...control} required spellcheck={false} defaultValue={group?.external_id} />}
        </Field>
      )}
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

function Deletion({ group }: { group: Group }) {
  const action = useAction();
  const submit = () => api.delete(`groups/${group.id}/`).then(changed).then(closeDialog);
  return (
    <Form action={action} submit={submit}>
      <p>
        Its members lose at once what they have only through it, and keep their own chats.
        {group.source !== "admin" && " The identity provider may make it again, with nothing given."}
      </p>
      <GivenList group={group} />
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action} danger>
          Delete
        </Submit>
      </DialogActions>
    </Form>
  );
}

function GroupRow({ group }: { group: Group }) {
  const edit = () => openDialog("Edit group", <GroupForm group={group} />);
  const remove = () => openDialog(`Delete ${group.name}?`, <Deletion group={group} />);
  return (
    <Row
      lead={<UsersRound />}
      title={group.name}
      tags={group.source !== "admin" && <span class="tag">{KEEPERS[group.source]}</span>}
      detail={groupSize(group)}
    >
      <button
        type="button"
        class="button small"
        aria-label={`Open ${group.name}`}
        onClick={() => showGroup(group)}
      >
        Open
      </button>
      {isAdmin.value && (
        <Menu label={`Actions for ${group.name}`} trigger={<Ellipsis />}>
          {group.source !== "scim" && (
            <MenuItem icon={Pencil} onSelect={edit}>
              Edit
            </MenuItem>
          )}
          <MenuItem icon={Trash2} danger onSelect={remove}>
            Delete
          </MenuItem>
        </Menu>
      )}
    </Row>
  );
}

export function Groups() {
  const add = (
    <button type="button" class="button primary" onClick={() => openDialog("New group", <GroupForm />)}>
      <Plus />
      New group
    </button>
  );
  const empty = (
    <div class="card">
      <Empty icon={UsersRound} title="No groups yet">
        <p>An admin makes them here, or the identity provider sends them.</p>
      </Empty>
    </div>
  );
  return (
    <>
      <Heading title="Groups" action={isAdmin.value && add}>
        Give models, tools, prompts, projects and chats to a group, and whoever is in it has them.
      </Heading>
      <GroupList pageSize={50} empty={empty} version={version.value}>
        {(rows) => (
          <ul class="card">
            {rows.map((group) => (
              <GroupRow key={group.id} group={group} />
            ))}
          </ul>
        )}
      </GroupList>
    </>
  );
}
