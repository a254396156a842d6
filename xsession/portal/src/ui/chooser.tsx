import type { LucideIcon } from "lucide-preact";
import { useEffect, useId, useState } from "preact/hooks";
import { closeDialog } from "./dialogs";
import { isPlainEnter } from "./forms";

export interface Choice {
  icon: LucideIcon;
  label: string;
  detail?: string;
  run(): unknown;
}

const MOST_SHOWN = 40;
const folded = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** In a dialog: a list that typing narrows. `last` is offered whatever was typed; with `keep`, Esc picks it. */
export function Chooser(props: {
  label: string;
  choices(): Choice[];
  last?(typed: string): Choice;
  keep?: boolean;
}) {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [place, setPlace] = useState(0);
  const words = folded(typed).split(/\s+/);
  const matching = props.choices().filter(({ label }) => words.every((word) => folded(label).includes(word)));
  const shown = [...matching.slice(0, MOST_SHOWN), ...(props.last ? [props.last(typed.trim())] : [])];
  const at = Math.min(place, shown.length - 1);
  useEffect(() => void document.getElementById(`${id}-${at}`)?.scrollIntoView({ block: "nearest" }), [at]);
  const choose = (choice?: Choice) => {
    if (!choice) return;
    closeDialog();
    choice.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape" && props.keep && typed) {
      event.preventDefault();
      event.stopPropagation();
      return choose(shown.at(-1));
    }
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (step === undefined && !isPlainEnter(event)) return;
    event.preventDefault();
    if (step === undefined) choose(shown[at]);
    else setPlace((at + step) % shown.length);
  };
  return (
    <div class="field chooser">
      <input
        role="combobox"
        dir="auto"
        autocomplete="off"
        aria-label={props.label}
        placeholder={props.label}
        aria-expanded
        aria-controls={id}
        aria-activedescendant={`${id}-${at}`}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setPlace(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id={id} role="listbox" aria-label="Choices">
        {shown.map((choice, index) => (
          <button
            key={index}
            id={`${id}-${index}`}
            type="button"
            role="option"
            class="menu-item"
            tabIndex={-1}
            aria-selected={index === at}
            onClick={() => choose(choice)}
          >
            <choice.icon />
            <bdi class="clip">{choice.label}</bdi>
            {choice.detail && <bdi class="hint clip">{choice.detail}</bdi>}
          </button>
        ))}
      </div>
    </div>
  );
}
