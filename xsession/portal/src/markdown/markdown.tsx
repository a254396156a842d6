import { useLayoutEffect, useRef } from "preact/hooks";
import { copyText } from "../ui/copy";
import { toastError } from "../ui/toasts";
import { type Citations, linkCitations } from "./citations";
import { MarkdownDocument } from "./document";

// While text streams in, drawing gets at most one part in this many of the page's time.
const REST = 6;

async function copyCode(event: MouseEvent): Promise<void> {
  const button = (event.target as Element).closest(".code-copy");
  if (!button) return;
  await copyText(button.closest(".code-frame")?.querySelector("code")?.textContent ?? "").catch(toastError);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

export function Markdown(props: { text: string; streaming?: boolean; citations?: Citations }) {
  const { text, streaming = false, citations } = props;
  const root = useRef<HTMLDivElement>(null);
  const drawn = useRef<MarkdownDocument | null>(null);
  const restUntil = useRef(0);
  useLayoutEffect(() => {
    const draw = () => {
      if (!root.current) return;
      if (!drawn.current) {
        drawn.current = new MarkdownDocument(root.current);
        root.current.addEventListener("click", copyCode);
      }
      const start = performance.now();
      drawn.current.update(text, !streaming);
      restUntil.current = start + Math.max(30, (performance.now() - start) * REST);
    };
    const wait = restUntil.current - performance.now();
    if (!streaming || wait <= 0) return draw();
    const timer = setTimeout(draw, wait);
    return () => clearTimeout(timer);
  }, [text, streaming]);
  useLayoutEffect(
    () =>
      root.current && citations?.size && !streaming ? linkCitations(root.current, citations) : undefined,
    [text, streaming, citations],
  );
  return <div ref={root} class="markdown" />;
}
