import type { ComponentChildren } from "preact";
import type { Profile } from "../api/types";
import { preferredProfile } from "../state/profiles";
import { Notice } from "../ui/states";

export const BLOCKED = "blocked_by_policy";

/** Says that the team's policy stops a model, with one button to go on with an allowed one. */
export function BlockedModel(props: {
  children: ComponentChildren;
  /** The button's words before the model's name. */
  verb: string;
  busy: boolean;
  choose(profile: Profile): unknown;
}) {
  const offer = preferredProfile();
  const allowed = offer && !offer.blocked;
  const action = allowed && (
    <button type="button" class="button small" aria-busy={props.busy} onClick={() => props.choose(offer)}>
      <span class="clip">
        {props.verb} <bdi>{offer.name}</bdi>
      </span>
    </button>
  );
  return (
    <div class="blocked-model">
      <Notice tone="warning" action={action}>
        {props.children}
        {!allowed && " Ask an admin to share an allowed model."}
      </Notice>
    </div>
  );
}
