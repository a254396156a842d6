import type { Context } from "../api/types";
import { count, percent } from "../ui/format";
import { type Memory, panelOpen } from "./memory";

/** What each colour of the bar stands for, and which of the server's parts it adds up. */
const PARTS = [
  ["system", "System prompt", ["system"]],
  ["rules", "Rules", ["rules"]],
  ["pins", "Pinned messages", ["pins"]],
  ["summary", "Summary and facts", ["summary", "facts"]],
  ["tools", "Tools and overhead", ["tools", "notice", "overhead"]],
  ["messages", "Recent messages", ["messages"]],
] as const;

const LINES = [
  ["prepare", "A summary is prepared"],
  ["commit", "It replaces the older turns"],
  ["compact", "The next answer waits for one"],
] as const;

export function MeterButton({ memory }: { memory: Memory }) {
  const overview = memory.overview.value;
  if (!overview) return null;
  const full = percent(overview.pressure);
  return (
    <button
      id="context-button"
      type="button"
      class={`chip meter-button ${overview.level}`}
      aria-label={`Context: ${full} full`}
      aria-expanded={panelOpen.value}
      title="What the model is told: rules, pins and summary"
      onClick={() => (panelOpen.value = !panelOpen.value)}
    >
      <span class="ring" style={{ "--full": full }} />
      <span class="roomy">Context</span> {full}
    </button>
  );
}

export function Meter({ overview }: { overview: Context }) {
  const { input_limit: limit, thresholds } = overview;
  const parts = PARTS.map(([name, label, keys]) => {
    return { name, label, tokens: keys.reduce((sum, key) => sum + (overview.parts[key] ?? 0), 0) };
  }).filter((part) => part.tokens);
  return (
    <section class={`panel-section ${overview.level}`} aria-label="Meter">
      <p class="meter-figure">
        <strong>{percent(overview.pressure)}</strong>
        about {count(overview.estimated_tokens)} of {count(limit)} tokens
      </p>
      <div class="meter" aria-hidden="true">
        <div class="meter-bar">
          {parts.map(({ name, tokens }) => (
            <i key={name} class={`part-${name}`} style={{ width: `${(100 * tokens) / limit}%` }} />
          ))}
        </div>
        {LINES.map(([name]) => (
          <b key={name} style={{ left: percent(thresholds[name]) }}>
            {Math.round(100 * thresholds[name])}
          </b>
        ))}
      </div>
      <ul class="legend">
        {parts.map(({ name, label, tokens }) => (
          <li key={name}>
            <i class={`part-${name}`} />
            {label}
            <span>{count(tokens)}</span>
          </li>
        ))}
      </ul>
      <ul class="legend lines">
        {LINES.map(([name, meaning]) => (
          <li key={name}>
            {meaning}
            <span>at {percent(thresholds[name])}</span>
          </li>
        ))}
      </ul>
      <p class="hint">
        The window is {count(overview.context_window)}, less {count(overview.output_reserve)} for the answer
        and {count(overview.safety_reserve)} for safety.
      </p>
    </section>
  );
}
