import { useSignal } from "@preact/signals";
import { Box, ShieldCheck } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { boot, inAdmin } from "../api/boot";
import { api, asApiError } from "../api/client";
import type { Conversation, Project } from "../api/types";
import { ConnectForm } from "../settings/connect-form";
import { TopBar } from "../shell/top-bar";
import { conversations } from "../state/conversations";
import { loadMemorySettings, memorySettings } from "../state/memory-choice";
import { preferredProfile, profileById, profiles } from "../state/profiles";
import { navigate, path } from "../state/router";
import { may, mayAdd, me, remembered } from "../state/session";
import { type ToolChoice, ToolsButton } from "../tools/picker";
import { toolServers } from "../tools/toolkit";
import { Empty, Loaded } from "../ui/states";
import { toastError } from "../ui/toasts";
import { uploadAll } from "./attachments";
import { Composer } from "./composer";
import { type MemoryChoice, MemoryMenu, ModelSwitcher, SystemPrompt } from "./options";
import { ReasoningEffort } from "./reasoning-effort";
import { postTurn } from "./turns";

function FirstRun() {
  if (!mayAdd("personal_profiles")) {
    return (
      <Empty icon={Box} title="No model is shared with you yet">
        <p>This team’s policy does not allow personal models. Ask an admin to share one.</p>
      </Empty>
    );
  }
  return (
    <div class="page scrolls">
      <div class="column narrow">
        <header class="page-head">
          <div>
            <h2 class="display">Connect your first model</h2>
            <p>
              Use a hosted provider or a server of your own: OpenAI, Anthropic, Ollama or any compatible API.
            </p>
          </div>
        </header>
        <div class="card padded">
          <ConnectForm />
        </div>
      </div>
    </div>
  );
}

/** The composer of a chat that does not exist yet. */
export function Starter({ project }: { project?: Project }) {
  const picked = useSignal<Partial<ToolChoice>>({});
  const toolChoice = {
    get value(): ToolChoice {
      const usable = project?.tool_servers.filter((id) =>
        toolServers.rows.value?.some((each) => each.id === id),
      );
      return { tool_servers: usable ?? [], session_tools: false, ...picked.value };
    },
  };
  const [chosen, setChosen] = useState<string>();
  const [effort, setEffort] = useState("");
  const [prompt, setPrompt] = useState(() => remembered.get("new-prompt"));
  const [memory, setMemory] = useState<Partial<MemoryChoice>>({});
  useEffect(() => void loadMemorySettings().catch(toastError), []);
  const created = useRef<Conversation | null>(null);
  const profile = chosen ?? (profileById(project?.profile) ?? preferredProfile())?.id;

  const savePrompt = async (value: string) => {
    setPrompt(value);
    remembered.set("new-prompt", value);
  };

  const send = async (content: string, files: File[], now = profile) => {
    const from = path.value;
    const fields = {
      profile: now,
      project: project?.id,
      system_prompt: prompt,
      reasoning_effort: effort,
      ...picked.value,
      ...memory,
    };
    const conversation = await (created.current
      ? api.patch<Conversation>(`conversations/${created.current.id}/`, fields)
      : api.post<Conversation>("conversations/", fields));
    created.current = conversation;
    const url = `conversations/${conversation.id}/`;
    try {
      const attachments = await uploadAll(url, files);
      conversations.put({
        ...conversation,
        last_turn: await postTurn(`${url}turns/`, { content, attachments }),
      });
    } catch (error) {
      // A refused first message leaves no empty chat. After a lost answer the chat may hold the turn.
      if (asApiError(error).refused) {
        created.current = null;
        await api.delete(`${url}?unused=true`).catch(() => {});
      }
      throw error;
    }
    remembered.set("new-prompt", "");
    if (path.value === from) navigate(`/c/${conversation.id}/`);
  };

  const tools = (
    <>
      <ModelSwitcher chosen={profile} choose={setChosen} />
      <ReasoningEffort profile={profile} value={effort} choose={setEffort} />
      <SystemPrompt value={prompt} save={savePrompt} />
      <MemoryMenu
        chosen={{ memory: memorySettings.value?.memory ?? "conversation", recallable: true, ...memory }}
        choose={(choice) => setMemory({ ...memory, ...choice })}
      />
      <ToolsButton
        chosen={toolChoice}
        choose={async (choice) => (picked.value = { ...picked.value, ...choice })}
      />
    </>
  );
  return (
    <Composer
      draft={project?.id ?? "new"}
      send={send}
      model={{ chosen: profile, choose: setChosen }}
      tools={tools}
    />
  );
}

function Opening() {
  const name = me.value.name.split(" ")[0];
  return (
    <div class="opening">
      <div class="greeting">
        <img src={boot.mark} alt="" width={40} height={40} />
        <h2 class="display">
          What are we working on
          {name && (
            <>
              , <bdi>{name}</bdi>
            </>
          )}
          ?
        </h2>
        <p>Close the tab whenever you like. Answers carry on, and are here when you come back.</p>
      </div>
      <Starter />
    </div>
  );
}

export function NewChat() {
  if (!may("conversations:write")) {
    return (
      <>
        <TopBar title="Welcome" quiet />
        <Empty icon={ShieldCheck} title="You are an auditor here">
          <p>An auditor reads the team’s records, and does not chat.</p>
          <a class="button primary" href={inAdmin()}>
            Open the audit log
          </a>
        </Empty>
      </>
    );
  }
  return (
    <>
      <TopBar title="New chat" quiet />
      <Loaded from={profiles}>{(rows) => (rows.length ? <Opening /> : <FirstRun />)}</Loaded>
    </>
  );
}
