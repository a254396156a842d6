import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { UsageGroup, UsageReport } from "../api/types";
import { capitalised, plural } from "../ui/format";
import { Gradually } from "../ui/states";
import { costText, money, tokensOf, tokensText } from "./amounts";

export type Measure = "tokens" | "cost";

const size = (group: UsageGroup, measure: Measure) =>
  measure === "cost" ? Number(group.cost) : tokensOf(group);

const dayName = (day: UsageGroup) =>
  new Date(day.id).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });

/** The least of 1, 2, 5, 10, 20… that is not below the value. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value || 1));
  return ([1, 2, 5].find((step) => step * unit >= value) ?? 10) * unit;
}

export function DayChart({ report, measure }: { report: UsageReport; measure: Measure }) {
  const { days, currency } = report;
  const [pointed, point] = useState<string>();
  const top = roundUp(Math.max(...days.map((day) => size(day, measure))));
  const tick = (value: number) =>
    measure === "cost" ? money(value, "") : value.toLocaleString("en", { notation: "compact" });
  const describe = (day: UsageGroup) =>
    `${dayName(day)}: ${tokensText(day)} tokens, ${plural(day.calls, "call")}, ${costText(day, currency)}`;
  const shown = days.find(({ id }) => id === pointed) ?? days.findLast(({ calls }) => calls);
  const share = (value: number) => ({ height: `${(value / top) * 100}%` });
  return (
    <figure class="usage-chart">
      <div class="usage-ticks hint" aria-hidden="true">
        <span>{tick(top)}</span>
        <span>{tick(top / 2)}</span>
        <span>0</span>
      </div>
      <ol class="usage-days" aria-label="By day">
        {days.map((day) => (
          <li key={day.id} class={day === shown ? "shown" : undefined} onPointerEnter={() => point(day.id)}>
            <span class="visually-hidden">{describe(day)}</span>
            {measure === "tokens" && <i class="output" style={share(day.completion_tokens)} />}
            <i style={share(measure === "cost" ? Number(day.cost) : day.prompt_tokens)} />
          </li>
        ))}
      </ol>
      <div class="usage-axis hint" aria-hidden="true">
        {[days[0], days[days.length >> 1], days.at(-1)].map(
          (day) => day && <span key={day.id}>{dayName(day)}</span>,
        )}
      </div>
      <figcaption class="hint">
        <span>{shown && describe(shown)}</span>
        {measure === "tokens" && (
          <span class="usage-legend">
            <i /> Prompt <i class="output" /> Completion
          </span>
        )}
      </figcaption>
    </figure>
  );
}

export function Breakdown(props: {
  report: UsageReport;
  of: "members" | "groups" | "profiles" | "purposes";
  title: string;
  measure: Measure;
  children?: ComponentChildren;
}) {
  const { report, measure } = props;
  const groups = [...report[props.of]].sort((a, b) => size(b, measure) - size(a, measure));
  const most = groups[0] ? size(groups[0], measure) : 0;
  return (
    <section class="card padded" aria-label={props.title}>
      <h3>{props.title}</h3>
      <Gradually rows={groups}>
        {(shown) => (
          <ul>
            {shown.map((group) => (
              <li key={group.id} class="usage-line">
                <bdi>{props.of === "purposes" ? capitalised(group.name) : group.name}</bdi>
                <span class="usage-number">{tokensText(group)}</span>
                <span class="usage-number hint">{costText(group, report.currency)}</span>
                <span class="usage-bar">
                  <i style={{ width: `${most && (size(group, measure) / most) * 100}%` }} />
                </span>
              </li>
            ))}
          </ul>
        )}
      </Gradually>
      {props.children}
    </section>
  );
}
