import { Check, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

const GAP = 6;

/** Puts the list under its button, or above it when there is more room there, and inside the window. */
function place(list: HTMLElement, button: HTMLElement): void {
  const anchor = button.getBoundingClientRect();
  const [above, below] = [anchor.top - 2 * GAP, innerHeight - anchor.bottom - 2 * GAP];
  const down = list.scrollHeight <= below || below >= above;
  list.style.maxHeight = `${down ? below : above}px`;
  list.style.top = `${down ? anchor.bottom + GAP : anchor.top - GAP - list.offsetHeight}px`;
  const left =
    anchor.left + list.offsetWidth + GAP > innerWidth ? anchor.right - list.offsetWidth : anchor.left;
  list.style.left = `${Math.max(GAP, left)}px`;
}

const itemsOf = (list: HTMLElement) => [
  ...list.querySelectorAll<HTMLElement>("[role^=menuitem]:not(:disabled)"),
];

function moveFocus(list: HTMLElement, event: KeyboardEvent): void {
  const items = itemsOf(list);
  const at = items.indexOf(document.activeElement as HTMLElement);
  const index = { ArrowDown: (at + 1) % items.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
  const startsWithKey = (item: HTMLElement) => item.textContent?.toLowerCase().startsWith(event.key);
  const target =
    index === undefined ? [...items.slice(at + 1), ...items].find(startsWithKey) : items.at(index);
  if (!target) return;
  event.preventDefault();
  target.focus();
}

export function Menu(props: {
  label: string;
  trigger: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!open || !list.current || !button.current) return;
    place(list.current, button.current);
    const items = itemsOf(list.current);
    const chosen = items[0]?.role === "menuitemradio" && items.find((item) => item.ariaChecked === "true");
    (chosen || items[0])?.focus();
  }, [open]);
  const close = () => {
    list.current?.hidePopover();
    button.current?.focus();
  };
  return (
    <>
      <button
        ref={button}
        type="button"
        class={props.class ?? "icon-button"}
        aria-label={props.label}
        aria-haspopup="menu"
        aria-expanded={open}
        popovertarget={id}
      >
        {props.trigger}
      </button>
      <div
        ref={list}
        id={id}
        popover="auto"
        role="menu"
        class="menu"
        aria-label={props.label}
        onBeforeToggle={(event) => {
          // Drawn in the next frame: the list can be measured only once it is shown.
          requestAnimationFrame(() => setOpen(event.newState === "open"));
        }}
        onClickCapture={(event) => (event.target as Element).closest("[role^=menuitem]") && close()}
        onKeyDown={(event) => (event.key === "Tab" ? close() : moveFocus(event.currentTarget, event))}
      >
        {open && props.children}
      </div>
    </>
  );
}

export function MenuItem(props: {
  icon?: LucideIcon;
  children: ComponentChildren;
  detail?: string;
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  href?: string;
  onSelect?(): unknown;
}) {
  const content = (
    <>
      {props.icon && <props.icon />}
      <span class="menu-text">
        <bdi>{props.children}</bdi>
        {props.detail && <small>{props.detail}</small>}
      </span>
      {props.checked && <Check class="menu-check" />}
    </>
  );
  const shared = { class: props.danger ? "menu-item danger" : "menu-item", tabIndex: -1 };
  if (props.href) {
    return (
      <a {...shared} role="menuitem" href={props.href}>
        {content}
      </a>
    );
  }
  const role =
    props.checked === undefined
      ? ({ role: "menuitem" } as const)
      : ({ role: "menuitemradio", "aria-checked": props.checked } as const);
  return (
    <button {...shared} {...role} type="button" disabled={props.disabled} onClick={props.onSelect}>
      {content}
    </button>
  );
}
