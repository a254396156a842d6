import { Ellipsis, KeyRound, List, Pencil, Plus, Trash2, Unplug, Wrench } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import type { ToolListing, ToolServer } from "../api/types";
import { KEY_INPUT, URL_INPUT } from "../settings/connect-form";
import { Heading, Row } from "../settings/layout";
import { useFetched } from "../state/fetched";
import { navigate, path, query } from "../state/router";
import { isAdmin, mayAdd } from "../state/session";
import { useAction } from "../ui/action";
import { confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { plural } from "../ui/format";
import { Check, Field, Form, FormError, Submit, text } from "../ui/forms";
import { chosenGroups, GroupsField, SharedTag } from "../ui/group-list";
import { Menu, MenuItem } from "../ui/menu";
import { Empty, Loaded, LoadFailure, Notice, Skeleton } from "../ui/states";
import { toast, toastError } from "../ui/toasts";
import { toolServers } from "./toolkit";

const APPROVALS = {
  writes: "Ask unless a tool is marked read-only",
  ask: "Ask before every call",
  never: "Never ask",
};

const connect = ({ id }: ToolServer) =>
  api
    .post<{ authorization_url: string }>(`tool-servers/${id}/connect/`)
    .then(({ authorization_url }) => location.assign(authorization_url), toastError);

function Tools({ server }: { server: ToolServer }) {
  const { value, error, retry } = useFetched<ToolListing>(`tool-servers/${server.id}/tools/`);
  if (!value) return error ? <LoadFailure error={error} retry={retry} /> : <Skeleton />;
  const signIn = value.problem?.code === "authorization_required" && (
    <button type="button" class="button small" onClick={() => connect(server)}>
      Sign in
    </button>
  );
  return value.problem ? (
    <Notice tone="warning" action={signIn}>
      {value.problem.message}
    </Notice>
  ) : (
    <div class="form">
      <Notice>
        It answered with {plural(value.tools.length, "tool")}. Switch it on in a chat, under Tools.
      </Notice>
      <ul class="tool-list">
        {value.tools.map((tool) => (
          <li key={tool.name}>
            <code>{tool.name}</code> {tool.read_only && <span class="tag">Read-only</span>}
            <p class="hint" dir="auto">
              {tool.description.slice(0, 200)}
            </p>
          </li>
        ))}
      </ul>
    </div>
  );
}

const showTools = (server: ToolServer) => openDialog(server.name, <Tools server={server} />, { wide: true });

function ServerForm({ server }: { server?: ToolServer }) {
  const action = useAction();
  const { error } = action;
  const submit = async (data: FormData) => {
    const fields = {
      ...Object.fromEntries(["name", "url", "approval"].map((name) => [name, text(data, name)])),
      token: text(data, "token") || (data.has("remove_token") ? "" : undefined),
      oauth_client_id: data.has("oauth_client_id") ? text(data, "oauth_client_id") : undefined,
      oauth_client_secret: text(data, "oauth_client_secret") || undefined,
      shared: isAdmin.value ? data.has("shared") : undefined,
      groups: isAdmin.value ? chosenGroups(data) : undefined,
    };
    const saved = await (server
      ? api.patch<ToolServer>(`tool-servers/${server.id}/`, fields)
      : api.post<ToolServer>("tool-servers/", fields));
    await toolServers.load();
    showTools(saved);
  };
  const tokenHint = server?.has_token
    ? "A token is stored. Leave this empty to keep it."
    : "Leave it empty if the server needs none, or signs people in with OAuth.";
  return (
    <Form action={action} submit={submit}>
      <Field label="Name" name="name" error={error}>
        {(control) => <input {...control} required dir="auto" defaultValue={server?.name} />}
      </Field>
      <Field
        label="URL"
        name="url"
        hint="Its Streamable HTTP endpoint, which often ends in /mcp."
        error={error}
      >
        {(control) => <input {...control} {...URL_INPUT} defaultValue={server?.url} />}
      </Field>
      <Field label="Token" name="token" hint={tokenHint} error={error}>
        {(control) => <input {...control} {...KEY_INPUT} />}
      </Field>
      <Field label="Approval" name="approval" error={error}>
        {(control) => (
          <select {...control}>
            {Object.entries(APPROVALS).map(([value, label]) => (
              <option key={value} value={value} selected={value === server?.approval}>
                {label}
              </option>
            ))}
          </select>
        )}
      </Field>
      <Fold label="OAuth client, if the server does not let clients register">
        <div class="pair">
          <Field label="Client id" name="oauth_client_id">
            {(control) => <input {...control} spellcheck={false} defaultValue={server?.oauth_client_id} />}
          </Field>
          <Field label="Client secret" name="oauth_client_secret">
            {(control) => <input {...control} {...KEY_INPUT} />}
          </Field>
        </div>
      </Fold>
      {isAdmin.value && <Check name="shared" label="Share with the team" on={server?.shared} />}
      {isAdmin.value && <GroupsField chosen={server?.groups} />}
      {server?.has_token && <Check name="remove_token" label="Remove the stored token" />}
      <FormError error={error} shown={["name", "url", "token", "approval"]} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

function ServerRow({ server }: { server: ToolServer }) {
  const url = `tool-servers/${server.id}/`;
  const remove = () =>
    confirmThen({
      title: `Remove ${server.name}?`,
      text: "Its token and every sign-in to it are erased. Chats that use it go on without it.",
      verb: "Remove",
      run: () => api.delete(url).then(toolServers.load),
    });
  const tags = (
    <>
      <SharedTag row={server} />
      {server.connected && <span class="tag accent">Signed in</span>}
      {server.blocked && <span class="tag">Blocked</span>}
    </>
  );
  return (
    <Row
      lead={<Wrench />}
      title={server.name}
      tags={tags}
      detail={`${server.url.split("/")[2]} · ${server.blocked ?? APPROVALS[server.approval]}`}
    >
      <Menu label={`Actions for ${server.name}`} trigger={<Ellipsis />}>
        <MenuItem icon={List} onSelect={() => showTools(server)}>
          Test and list its tools
        </MenuItem>
        {server.connected ? (
          <MenuItem
            icon={Unplug}
            onSelect={() => api.post(`${url}disconnect/`).then(toolServers.load, toastError)}
          >
            Sign out of it
          </MenuItem>
        ) : (
          <MenuItem icon={KeyRound} onSelect={() => connect(server)}>
            Sign in with OAuth
          </MenuItem>
        )}
        {server.editable && (
          <>
            <MenuItem
              icon={Pencil}
              onSelect={() => openDialog("Edit tool server", <ServerForm server={server} />, { wide: true })}
            >
              Edit
            </MenuItem>
            <MenuItem icon={Trash2} danger onSelect={remove}>
              Remove
            </MenuItem>
          </>
        )}
      </Menu>
    </Row>
  );
}

export function ToolServers() {
  useEffect(() => {
    if (!query.value.has("connected")) return;
    toast("You are signed in to the tool server.");
    navigate(path.value, { replace: true });
  }, []);
  const add = (
    <button
      type="button"
      class="button primary"
      onClick={() => openDialog("Add a tool server", <ServerForm />, { wide: true })}
    >
      <Plus />
      Add a server
    </button>
  );
  return (
    <>
      <Heading title="Tool servers" action={mayAdd("personal_tool_servers") && add}>
        MCP servers that your chats can work through. A call is never sent twice, even across a crash.
      </Heading>
      <Loaded from={toolServers}>
        {(rows) =>
          rows.length ? (
            <ul class="card">
              {rows.map((server) => (
                <ServerRow key={server.id} server={server} />
              ))}
            </ul>
          ) : (
            <div class="card">
              <Empty icon={Wrench} title="No tool servers yet">
                <p>Add one to give your models search, files, or anything else that speaks MCP.</p>
              </Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
