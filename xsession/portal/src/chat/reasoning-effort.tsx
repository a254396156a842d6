import { Lightbulb } from "lucide-preact";
import { profileById } from "../state/profiles";
import { capitalised } from "../ui/format";
import { Menu, MenuItem } from "../ui/menu";

const LEVELS = { none: "Off", low: "Low", medium: "Medium", high: "High", xhigh: "Extra high" };

/** How hard the model thinks in this chat. The empty value leaves it to the profile. */
export function ReasoningEffort(props: {
  profile?: string | null;
  value: string;
  choose(effort: string): unknown;
}) {
  const levels: Record<string, string> = LEVELS;
  const nameOf = (effort: string) => levels[effort] ?? capitalised(effort);
  const usual = profileById(props.profile)?.reasoning_effort;
  const trigger = (
    <>
      <Lightbulb />
      {props.value && <span class="roomy">{nameOf(props.value)}</span>}
    </>
  );
  return (
    <Menu
      label={`Reasoning effort: ${props.value ? nameOf(props.value) : "Default"}`}
      class={props.value ? "chip set" : "chip"}
      trigger={trigger}
    >
      <MenuItem
        checked={!props.value}
        detail={
          usual ? `${nameOf(usual)}, as in the model’s settings` : "The model decides how hard to think"
        }
        onSelect={() => props.choose("")}
      >
        Default
      </MenuItem>
      {[...new Set([...Object.keys(levels), props.value])].filter(Boolean).map((effort) => (
        <MenuItem key={effort} checked={effort === props.value} onSelect={() => props.choose(effort)}>
          {nameOf(effort)}
        </MenuItem>
      ))}
    </Menu>
  );
}
