// Which servers a chat uses, and which of their tools.

import { Wrench } from "lucide-preact";
import type { Conversation, ToolListing } from "../api/types";
import { useAction } from "../ui/action";
import { closeDialog, openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { FormError, Switch } from "../ui/forms";
import { Loaded, Notice } from "../ui/states";
import { type Toolkit, toolServers } from "./toolkit";

export type ToolChoice = Pick<Conversation, "tool_servers" | "session_tools">;

interface Props {
  chosen: { readonly value: ToolChoice | null };
  choose(choice: Partial<ToolChoice>): Promise<unknown>;
  /** Absent until the chat exists. */
  toolkit?: Toolkit;
}

function ToolSwitches({ listing, toolkit }: { listing: ToolListing; toolkit: Toolkit }) {
  const tools = listing.tools.filter((tool) => tool.visibility.includes("model"));
  const all = (on: boolean) =>
    toolkit.switch(listing.server, Object.fromEntries(tools.map(({ name }) => [name, on])));
  return (
    <div class="indented">
      {listing.problem && <Notice tone="warning">{listing.problem.message}</Notice>}
      {tools.length > 0 && (
        <Fold label={`${tools.filter((tool) => tool.enabled).length} of ${tools.length} tools on`}>
          <div class="picker">
            <Switch label="All" on={tools.every((tool) => tool.enabled)} set={all} />
            {tools.map((tool) => (
              <Switch
                key={tool.name}
                label={tool.name}
                hint={`${tool.needs_approval ? "Asks first. " : ""}${tool.description.slice(0, 140)}`}
                on={tool.enabled}
                set={(on) => toolkit.switch(listing.server, { [tool.name]: on })}
              />
            ))}
          </div>
        </Fold>
      )}
    </div>
  );
}

function Picker({ chosen, choose, toolkit }: Props) {
  const action = useAction();
  const { tool_servers = [], session_tools = false } = chosen.value ?? {};
  const set = (id: string, on: boolean) =>
    choose({ tool_servers: [...tool_servers.filter((other) => other !== id), ...(on ? [id] : [])] });
  return (
    <div class="form">
      <Loaded from={toolServers}>
        {(servers) =>
          servers.map(({ id, name, url }) => {
            const listing = toolkit?.listings.value.find(({ server }) => server === id);
            return (
              <div key={id}>
                <Switch
                  label={name}
                  hint={url.split("/")[2]}
                  on={tool_servers.includes(id)}
                  set={(on) => set(id, on)}
                />
                {listing && toolkit && <ToolSwitches listing={listing} toolkit={toolkit} />}
              </div>
            );
          })
        }
      </Loaded>
      {tool_servers
        .filter((id) => toolServers.rows.value?.every((server) => server.id !== id))
        .map((id) => (
          <Switch
            key={id}
            label="A server that is no longer shared with you"
            hint="Its tools are not offered."
            on
            set={(on) => set(id, on)}
          />
        ))}
      <Switch
        label="Sessions and past chats"
        hint="Built in. The model can start and report on logical sessions, and search the chats that you can read."
        on={session_tools}
        set={(on) => choose({ session_tools: on })}
      />
      <FormError error={action.error} />
      <div class="actions">
        <a class="button" href="/settings/tools/" onClick={closeDialog}>
          Manage servers
        </a>
        {toolkit && tool_servers.length > 0 && (
          <button
            type="button"
            class="button"
            aria-busy={action.busy}
            onClick={() => action.run(() => toolkit.list(true))}
          >
            Check again
          </button>
        )}
        <button type="button" class="button primary" onClick={closeDialog}>
          Done
        </button>
      </div>
    </div>
  );
}

export function ToolsButton(props: Props) {
  const chosen = props.chosen.value;
  const count = (chosen?.tool_servers.length ?? 0) + Number(chosen?.session_tools ?? 0);
  return (
    <button
      type="button"
      class={count ? "chip set" : "chip"}
      aria-label={count ? `Tools (${count} on)` : "Tools"}
      onClick={() => openDialog("Tools", <Picker {...props} />, { wide: true })}
    >
      <Wrench />
      <span class="roomy">Tools</span>
    </button>
  );
}
