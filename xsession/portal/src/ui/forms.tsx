import { type ComponentChildren, createContext } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ApiError } from "../api/client";
import type { Action } from "./action";
import { capitalised } from "./format";
import { Notice } from "./states";
import { toastError } from "./toasts";

interface Control {
  id: string;
  name: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

/** The form around a field: why it was refused, and the names of the fields that can say so. */
const FormState = createContext<{ error: ApiError | null; names: Set<string> } | null>(null);

/** The server's complaint about a field, which then no longer shows under the form. */
function useProblem(name: string, id: string, error?: ApiError | null): string | undefined {
  const form = useContext(FormState);
  const problem = (error ?? form?.error)?.about(name);
  useLayoutEffect(() => {
    form?.names.add(name);
    return () => void form?.names.delete(name);
  }, [name]);
  useLayoutEffect(() => {
    if (problem) document.getElementById(id)?.closest("details")?.setAttribute("open", "");
  }, [problem]);
  return problem;
}

const Note = ({ id, problem, hint }: { id: string; problem?: string; hint: ComponentChildren }) => (
  <p id={`${id}-note`} class={problem ? "field-error" : "hint"} role={problem ? "alert" : undefined}>
    {problem ?? hint}
  </p>
);

/** A label, a control, and under it the server's complaint about `name` or else the hint. */
export function Field(props: {
  label: string;
  name: string;
  hint?: ComponentChildren;
  error?: ApiError | null;
  children(control: Control): ComponentChildren;
}) {
  const id = useId();
  const problem = useProblem(props.name, id, props.error);
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.children({ id, name: props.name, "aria-describedby": `${id}-note`, "aria-invalid": !!problem })}
      <Note id={id} problem={problem} hint={props.hint} />
    </div>
  );
}

/** The same for several checkboxes or radio buttons of one name. */
export function Fieldset(props: {
  legend: string;
  name: string;
  hint?: string;
  children: ComponentChildren;
}) {
  const id = useId();
  const problem = useProblem(props.name, id);
  return (
    <fieldset id={id} class="field" aria-describedby={`${id}-note`}>
      <legend>{props.legend}</legend>
      {props.children}
      <Note id={id} problem={problem} hint={props.hint} />
    </fieldset>
  );
}

export function Check(props: { name: string; value?: string; label: string; hint?: string; on?: boolean }) {
  return (
    <label class="check">
      <input type="checkbox" name={props.name} value={props.value} defaultChecked={props.on} />
      <span>
        {props.label}
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}

/** A checkbox that takes effect at once. It shows the wish while `set` is under way. */
export function Switch(props: {
  label: string;
  hint?: string;
  on: boolean;
  set(on: boolean): Promise<unknown>;
}) {
  const [wish, setWish] = useState<boolean>();
  const change = () => {
    if (wish !== undefined) return;
    setWish(!props.on);
    props
      .set(!props.on)
      .catch(toastError)
      .finally(() => setWish(undefined));
  };
  return (
    <label class="check">
      <input type="checkbox" checked={wish ?? props.on} onChange={change} />
      <span>
        <bdi>{props.label}</bdi>
        {props.hint && <small>{props.hint}</small>}
      </span>
    </label>
  );
}

/** The part of a failure that neither the form's fields nor those in `shown` display. */
export function FormError({ error, shown = [] }: { error: ApiError | null; shown?: string[] }) {
  const form = useContext(FormState);
  if (!error) return null;
  const placed = error === form?.error ? [...shown, ...form.names] : shown;
  const fields = error.fieldNames;
  const others = fields.filter((field) => !placed.includes(field));
  if (fields.length && !others.length) return null;
  const named = (field: string) =>
    field === "non_field_errors" ? "" : `${capitalised(field.replaceAll("_", " "))}: `;
  const text = others.map((field) => named(field) + error.about(field)).join(" ");
  return <Notice tone="error">{text || error.message}</Notice>;
}

export function Form(props: {
  action: Action;
  submit(data: FormData): Promise<unknown>;
  class?: string;
  children: ComponentChildren;
}) {
  const [names] = useState(() => new Set<string>());
  const form = useRef<HTMLFormElement>(null);
  // In a long form the refused field may be out of sight.
  useLayoutEffect(
    () => form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus(),
    [props.action.error],
  );
  const onSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget as HTMLFormElement);
    void props.action.run(() => props.submit(data));
  };
  return (
    <form ref={form} class={props.class ?? "form"} onSubmit={onSubmit} autocomplete="off">
      <FormState.Provider value={{ error: props.action.error, names }}>{props.children}</FormState.Provider>
    </form>
  );
}

export function Submit({ action, danger, children }: { action: Action; danger?: boolean; children: string }) {
  return (
    <button type="submit" class={danger ? "button danger" : "button primary"} aria-busy={action.busy}>
      {children}
    </button>
  );
}

export const text = (data: FormData, name: string): string => String(data.get(name) ?? "").trim();

/** A whole number as people type it ("128,000", "128 000", "128k"). Anything else goes to the server to refuse. */
export function wholeNumber(data: FormData, name: string): number | string | null {
  const typed = text(data, name);
  const [, digits, unit] = typed.match(/^(\d+|\d{1,3}(?:[\s,.'_]\d{3})+)\s*([km]?)$/i) ?? [];
  if (!digits || (unit && /\D/.test(digits))) return typed || null;
  return Number(digits.replace(/\D/g, "")) * (unit ? (unit.toLowerCase() === "k" ? 1e3 : 1e6) : 1);
}

/** True for an Enter that is the person's own, not the one that confirms an input method's candidate. */
export const isPlainEnter = (event: KeyboardEvent): boolean =>
  // Safari ends the composition before this event, and marks it only by key code 229.
  event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;
