import { signal } from "@preact/signals";
import { CircleAlert, CircleCheck } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { asApiError } from "../api/client";

const current = signal<{ text: string; failed: boolean; progress?: number } | null>(null);

export function toast(text: string): void {
  current.value = { text, failed: false };
}

/** Stays until the next toast. `progress` is from 0 to 1. */
export function toastProgress(text: string, progress: number): void {
  current.value = { text, failed: false, progress };
}

export function toastError(error: unknown): void {
  current.value = { text: asApiError(error).message, failed: true };
}

export function Toasts() {
  const shown = current.value;
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!shown) return;
    // A popover, so that it is drawn above an open dialog.
    box.current?.hidePopover();
    box.current?.showPopover();
  }, [shown?.text]);
  useEffect(() => {
    if (!shown || shown.progress !== undefined) return;
    const timer = setTimeout(() => (current.value = null), shown.failed ? 10_000 : 3500);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div role="status">
      {shown && (
        <div ref={box} popover="manual" class={shown.failed ? "toast failed" : "toast"}>
          {shown.failed ? <CircleAlert /> : shown.progress === undefined && <CircleCheck />}
          <span dir="auto">{shown.text}</span>
          {shown.progress !== undefined && <progress value={shown.progress} aria-label={shown.text} />}
        </div>
      )}
    </div>
  );
}
