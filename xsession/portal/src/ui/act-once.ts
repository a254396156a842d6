// Every control acts once, however it is pressed twice: by a double click, a repeated key, or impatience.

import { lastWrite } from "../api/client";

/** Meant to be pressed in quick succession. */
const REPEATABLE = ".versions button, .files button";
/** Pressed twice, these go back to where they were, which is harmless unless they write. */
const TOGGLES = ".check, [aria-expanded], [aria-pressed]";
/** Two presses of a key within this many milliseconds are a slip. */
const SLIP = 500;

function drop(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

function guardClicks(): void {
  const writing = new WeakSet<Element>();
  let before = lastWrite;
  const onClick = (event: MouseEvent) => {
    const control = (event.target as Element).closest("button, .check");
    if (!control || control.matches(REPEATABLE)) return;
    // A double click's second half may come after the work is done, or land on a new button.
    const second = event.detail > 1 && (lastWrite !== before || !control.matches(TOGGLES));
    if (second || writing.has(control)) return drop(event);
    before = lastWrite;
    setTimeout(() => {
      if (lastWrite === before || writing.has(control)) return;
      writing.add(control);
      void lastWrite.then(() => writing.delete(control));
    });
  };
  addEventListener("click", onClick, { capture: true });
}

/** After an Enter or Space that wrote, the same key again would act on whatever has the focus by then. */
function guardKeys(): void {
  let first: { key: string; time: number; before: unknown } | undefined;
  const onKeyDown = (event: KeyboardEvent) => {
    const again = event.key === first?.key && (event.repeat || event.timeStamp - first.time < SLIP);
    const repeatable = (event.target as Element).matches(REPEATABLE);
    if (again && lastWrite !== first?.before && !repeatable) return drop(event);
    const acts = event.key === "Enter" || event.key === " ";
    first = acts ? { key: event.key, time: event.timeStamp, before: lastWrite } : undefined;
  };
  addEventListener("keydown", onKeyDown, { capture: true });
  for (const type of ["beforeinput", "pointerdown"]) addEventListener(type, () => (first = undefined));
}

export function actOnce(): void {
  guardClicks();
  guardKeys();
}
