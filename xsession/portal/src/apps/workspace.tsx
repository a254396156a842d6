// The Live Workspace is a server's own app, opened beside the chat on the attached session.

import { type Signal, useSignalEffect } from "@preact/signals";
import { PanelRight } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import type { ToolRun } from "../api/types";
import type { Thread } from "../chat/thread";
import { panelOpen } from "../context/memory";
import { Notice, Skeleton } from "../ui/states";
import { AppFrame } from "./app-frame";

const OPENER = "workspace_open";

function offerOf(thread: Thread) {
  for (const { server, tools } of thread.toolkit.listings.value) {
    const tool = tools.find(({ name, enabled, app_uri }) => name === OPENER && enabled && app_uri);
    if (tool) return { server, tool };
  }
  return undefined;
}

export function WorkspaceButton({ thread, open }: { thread: Thread; open: Signal<boolean> }) {
  // There is room for one panel.
  useSignalEffect(() => {
    if (panelOpen.value) open.value = false;
  });
  if (!offerOf(thread)) return null;
  const toggle = () => {
    panelOpen.value = false;
    open.value = !open.value;
  };
  return (
    <button type="button" class="chip" aria-label="Live Workspace" aria-pressed={open.value} onClick={toggle}>
      <PanelRight />
      <span class="roomy">Live Workspace</span>
    </button>
  );
}

/** Give it the session as its key, so that it opens again on another. */
export function WorkspacePanel({ thread, close }: { thread: Thread; close(): void }) {
  const [outcome, setOutcome] = useState<ToolRun | string>();
  useEffect(() => {
    const offer = offerOf(thread);
    if (!offer) return close();
    const { properties = {} } = offer.tool.definition.inputSchema as { properties?: object };
    const named = "session_id" in properties;
    thread.toolkit
      .call(offer.server, OPENER, named ? { session_id: thread.conversation.value?.session_id } : {})
      .then(
        (run) => setOutcome(run.status === "completed" ? run : (run.result?.text ?? run.status)),
        (error) => setOutcome(error.message),
      );
  }, []);
  const dismiss = (
    <button type="button" class="button small" onClick={close}>
      Close
    </button>
  );
  return (
    <aside class="panel workspace" aria-label="Workspace">
      {typeof outcome === "object" ? (
        <AppFrame thread={thread} run={outcome} title="Live Workspace" panel close={close} />
      ) : outcome ? (
        <Notice tone="warning" action={dismiss}>
          The workspace did not open. {outcome}
        </Notice>
      ) : (
        <Skeleton />
      )}
    </aside>
  );
}
