import type { LucideIcon } from "lucide-preact";
import { useAction } from "./action";
import { toastError } from "./toasts";

/** A second press is ignored while `onClick` is under way, and its failure is shown as a toast. */
export function IconButton(props: {
  label: string;
  icon: LucideIcon;
  disabled?: boolean;
  /** Given for a button that stays down. */
  pressed?: boolean;
  onClick(): unknown;
}) {
  const action = useAction();
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={props.label}
      title={props.label}
      aria-pressed={props.pressed}
      disabled={props.disabled}
      onClick={() => action.run(() => Promise.resolve(props.onClick()).catch(toastError))}
    >
      <props.icon />
    </button>
  );
}
