import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

/** Its content is drawn only while it is open. */
export function Fold(props: { label: ComponentChildren; class?: string; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details class={`fold ${props.class ?? ""}`} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight class="fold-arrow" />
        {props.label}
      </summary>
      {open && <div class="fold-body">{props.children}</div>}
    </details>
  );
}
