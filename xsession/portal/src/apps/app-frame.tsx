import { AppWindow, Maximize2, Minimize2, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ToolRun } from "../api/types";
import type { Thread } from "../chat/thread";
import { IconButton } from "../ui/icon-button";
import { Notice } from "../ui/states";
import type { Hosted } from "./host";

/** An MCP App, started once it is on the screen. */
export function AppFrame(props: {
  thread: Thread;
  run: ToolRun;
  title: string;
  panel?: boolean;
  close(): void;
}) {
  const { thread, run, title, panel = false } = props;
  const frame = useRef<HTMLIFrameElement>(null);
  const hosted = useRef<Promise<Hosted | undefined> | undefined>(undefined);
  const [problem, setProblem] = useState("");
  const [fullscreen, setFullscreen] = useState(false);
  const close = async () => {
    await (await hosted.current)?.teardown();
    hosted.current = undefined;
    props.close();
  };
  useEffect(() => {
    const element = frame.current as HTMLIFrameElement;
    const seen = new IntersectionObserver((entries) => {
      if (!entries.at(-1)?.isIntersecting) return;
      seen.disconnect();
      hosted.current = import("./host")
        .then(({ host }) => host({ thread, run, frame: element, panel, setFullscreen, close }))
        .catch((error) => void setProblem(error.message));
    });
    seen.observe(element);
    return () => {
      seen.disconnect();
      void hosted.current?.then((app) => app?.teardown());
    };
  }, []);
  useEffect(
    () => void hosted.current?.then((app) => app?.showAs(fullscreen ? "fullscreen" : "inline")),
    [fullscreen],
  );
  return (
    <section class={fullscreen ? "app fullscreen" : "app"} aria-label={title}>
      <header>
        <AppWindow />
        <bdi class="clip">{title}</bdi>
        <IconButton
          label={fullscreen ? "Leave full screen" : "Full screen"}
          icon={fullscreen ? Minimize2 : Maximize2}
          onClick={() => setFullscreen(!fullscreen)}
        />
        <IconButton label={`Close ${title}`} icon={X} onClick={close} />
      </header>
      {problem ? (
        <Notice tone="warning">The app cannot be shown. {problem}</Notice>
      ) : (
        <iframe ref={frame} title={title} sandbox="allow-scripts allow-forms" />
      )}
    </section>
  );
}

export function InlineApp({ thread, run }: { thread: Thread; run: ToolRun }) {
  const [open, setOpen] = useState(true);
  return open ? (
    <AppFrame thread={thread} run={run} title={`App of ${run.server_name}`} close={() => setOpen(false)} />
  ) : (
    <button type="button" class="chip outlined" onClick={() => setOpen(true)}>
      <AppWindow />
      Open the app
    </button>
  );
}
