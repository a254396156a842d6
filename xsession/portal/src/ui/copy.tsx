import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { toastError } from "./toasts";

export async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // Browsers withhold the clipboard API from plain HTTP, which a server on a team's own network may use.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

export function CopyButton({ label, text }: { label: string; text(): string }) {
  const [done, setDone] = useState(false);
  const copy = () =>
    copyText(text()).then(() => {
      setDone(true);
      setTimeout(() => setDone(false), 1500);
    }, toastError);
  const name = done ? "Copied" : label;
  return (
    <button type="button" class="icon-button" aria-label={name} title={name} onClick={copy}>
      {done ? <Check /> : <Copy />}
    </button>
  );
}
