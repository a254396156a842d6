// The host's side of an MCP App. Loaded only when there is one to show.
import type { ToolRun } from "../api/types";
import "./no-eval";
import {
  AppBridge,
  type McpUiHostContext,
  type McpUiResourceMeta,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { effect } from "@preact/signals";
import { api } from "../api/client";
import type { Thread } from "../chat/thread";
import { dark } from "../state/theme";
import { askFirst } from "../ui/dialogs";
import { toastError } from "../ui/toasts";

type Resource = Awaited<ReturnType<NonNullable<AppBridge["onreadresource"]>>>;
type Result = Parameters<AppBridge["sendToolResult"]>[0];

const MAX_HEIGHT = 720;
const TEARDOWN_MS = 500;
const COLOURS = {
  "--color-background-primary": "--page",
  "--color-background-secondary": "--sunken",
  "--color-text-primary": "--text",
  "--color-text-secondary": "--muted",
  "--color-border-primary": "--line-strong",
};

export interface Hosting {
  thread: Thread;
  run: ToolRun;
  frame: HTMLIFrameElement;
  /** In a panel the frame has a size of its own. Inline it follows the app's. */
  panel: boolean;
  setFullscreen(on: boolean): void;
  close(): void;
}

export interface Hosted {
  showAs(mode: "inline" | "fullscreen"): void;
  teardown(): Promise<void>;
}

const resultOf = (run: ToolRun) => api.get<Result>(`tool-calls/${run.id}/result/`);

function pageOf({ contents: [page] }: Resource): { html: string; ui: McpUiResourceMeta } {
  if (!page?.mimeType?.startsWith("text/html")) throw new Error("This tool’s resource is not an app’s page.");
  const html =
    "text" in page
      ? page.text
      : new TextDecoder().decode(Uint8Array.from(atob(page.blob), (byte) => byte.charCodeAt(0)));
  return { html, ui: page._meta?.ui ?? {} };
}

function appearance({ frame, panel }: Hosting): McpUiHostContext {
  const styles = getComputedStyle(frame);
  const variables = Object.entries(COLOURS).map(([theirs, ours]) => [theirs, styles.getPropertyValue(ours)]);
  const fixed = panel || frame.closest(".fullscreen");
  return {
    theme: dark.value ? "dark" : "light",
    styles: { variables: Object.fromEntries(variables) },
    containerDimensions: {
      width: frame.clientWidth,
      ...(fixed ? { height: frame.clientHeight } : { maxHeight: MAX_HEIGHT }),
    },
  };
}

/** What an app asks for right after a click in it is the person's doing. Anything else is put to them. */
const justUsed = (frame: HTMLElement) =>
  navigator.userActivation.isActive && document.activeElement === frame;

export async function host(hosting: Hosting): Promise<Hosted> {
  const { thread, run, frame } = hosting;
  const server = run.server as string;
  const read = (uri: string | null) => api.post<Resource>(`${thread.url}read-resource/`, { server, uri });
  const { html, ui } = pageOf(await read(run.app_uri));
  const permissions = ui.permissions?.clipboardWrite ? { clipboardWrite: {} } : {};
  const tool = thread.toolkit.listings.value
    .find((each) => each.server === server)
    ?.tools.find(({ name }) => name === run.name);
  const bridge = new AppBridge(
    null,
    { name: "xsession", version: "1" },
    {
      serverTools: {},
      serverResources: {},
      openLinks: {},
      logging: {},
      message: { text: {} },
      sandbox: { csp: ui.csp, permissions },
    },
    {
      hostContext: {
        ...appearance(hosting),
        toolInfo: tool && { tool: tool.definition as never },
        displayMode: hosting.panel ? "fullscreen" : "inline",
        availableDisplayModes: hosting.panel ? ["fullscreen"] : ["inline", "fullscreen"],
        locale: navigator.language,
        timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
        platform: "web",
      },
    },
  );
  let stopFollowing = () => {};
  let initialized = false;
  const tellAppearance = () => void bridge.sendHostContextChange(appearance(hosting));
  const resized = new ResizeObserver(tellAppearance);

  bridge.onsandboxready = () => bridge.sendSandboxResourceReady({ html, csp: ui.csp, permissions });
  bridge.oninitialized = async () => {
    initialized = true;
    stopFollowing();
    stopFollowing = effect(tellAppearance);
    resized.observe(frame);
    await bridge.sendToolInput({ arguments: run.arguments });
    const ended = await thread.toolkit.ended(run.id);
    if (ended.status === "completed")
      await resultOf(ended).then((result) => bridge.sendToolResult(result), toastError);
    else await bridge.sendToolCancelled({ reason: ended.result?.text });
  };
  bridge.onsizechange = ({ height }) => {
    if (height && !hosting.panel)
      frame.style.setProperty("--app-height", `${Math.min(height, MAX_HEIGHT)}px`);
  };
  bridge.oncalltool = async ({ name, arguments: given }) =>
    resultOf(await thread.toolkit.call(server, name, given));
  bridge.onreadresource = ({ uri }) => read(uri);
  bridge.onrequestteardown = hosting.close;
  bridge.onrequestdisplaymode = async ({ mode }) => {
    // To the app, a panel that it fills is the full screen.
    if (hosting.panel) return { mode: "fullscreen" };
    const fullscreen = mode === "fullscreen" && justUsed(frame);
    hosting.setFullscreen(fullscreen);
    return { mode: fullscreen ? "fullscreen" : "inline" };
  };
  bridge.onopenlink = async ({ url }) => {
    const opened =
      /^https?:\/\//i.test(url) && (await askFirst({ title: "Open this link?", text: url, verb: "Open" }));
    if (opened) open(url, "_blank", "noopener,noreferrer");
    return { isError: !opened };
  };
  bridge.onmessage = async ({ content }) => {
    const text = content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n\n");
    if (
      !text.trim() ||
      !(
        justUsed(frame) || (await askFirst({ title: "Send the app’s message as yours?", text, verb: "Send" }))
      )
    )
      return { isError: true };
    return thread.sendWhenFree(text).then(
      () => ({}),
      (error) => {
        toastError(error);
        return { isError: true };
      },
    );
  };

  const target = frame.contentWindow as Window;
  await bridge.connect(new PostMessageTransport(target, target));
  frame.allow = permissions.clipboardWrite ? "clipboard-write *" : "";
  frame.classList.toggle("bordered", ui.prefersBorder !== false);
  target.location.replace(`/frames/app/?${new URLSearchParams({ csp: JSON.stringify(ui.csp ?? {}) })}`);
  return {
    showAs: (displayMode) =>
      void (initialized && !hosting.panel && bridge.sendHostContextChange({ displayMode })),
    async teardown() {
      stopFollowing();
      resized.disconnect();
      if (initialized) await bridge.teardownResource({}, { timeout: TEARDOWN_MS }).catch(() => {});
      await bridge.close();
    },
  };
}
