import { ChartColumn, Download } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { boot } from "../api/boot";
import { type ApiError, api, asApiError, download } from "../api/client";
import type { UsageReport } from "../api/types";
import { Heading } from "../settings/layout";
import { may } from "../state/session";
import { count } from "../ui/format";
import { Empty, LoadFailure, Skeleton } from "../ui/states";
import { Gauges, loadAllowance } from "./allowance";
import { costText, tokensText } from "./amounts";
import { TeamCaps } from "./caps";
import { Breakdown, DayChart, type Measure } from "./charts";
import { Quotas } from "./quotas";
import { Ratings } from "./ratings";

/** This month and the eleven before it, in UTC as the quotas are. */
function months(): { name: string; period: string }[] {
  const now = new Date();
  const date = (month: number, day: number) => new Date(Date.UTC(now.getUTCFullYear(), month, day));
  return Array.from({ length: 12 }, (_, ago) => {
    const last = date(now.getUTCMonth() - ago + 1, 0);
    return {
      name: last.toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" }),
      period: `until=${last.toISOString().slice(0, 10)}`,
    };
  });
}

function Figures({ report, measure }: { report: UsageReport; measure: Measure }) {
  const { total, currency } = report;
  if (!total.calls) {
    return (
      <div class="card">
        <Empty icon={ChartColumn} title="No model was called in this month">
          <p>Every answer, summary and title is counted here.</p>
        </Empty>
      </div>
    );
  }
  const figures = { Tokens: tokensText(total), Cost: costText(total, currency), Calls: count(total.calls) };
  return (
    <>
      <section class="card padded" aria-label="Totals">
        <dl class="usage-totals">
          {Object.entries(figures).map(([name, figure]) => (
            <div key={name}>
              <dt class="hint">{name}</dt>
              <dd>{figure}</dd>
            </div>
          ))}
        </dl>
        <DayChart report={report} measure={measure} />
        {total.cached_tokens + total.cache_write_tokens > 0 && (
          <p class="hint">
            {Math.floor((total.cached_tokens * 100) / total.prompt_tokens)}% of the prompt tokens were read
            from the providers’ caches: {count(total.cached_tokens)} read, {count(total.cache_write_tokens)}{" "}
            written.
          </p>
        )}
        {total.reasoning_tokens > 0 && (
          <p class="hint">{count(total.reasoning_tokens)} of the completion tokens were reasoning.</p>
        )}
        {total.estimated_tokens > 0 && (
          <p class="hint">
            ≈ {count(total.estimated_tokens)} tokens are estimated: the provider reported none.
          </p>
        )}
        {total.unpriced_tokens > 0 && (
          <p class="hint">
            The cost leaves out {count(total.unpriced_tokens)} tokens of{" "}
            <a href="/settings/models/">models</a> that had no price.
          </p>
        )}
      </section>
      {may("audit:read") && <Breakdown report={report} measure={measure} of="members" title="By member" />}
      {report.groups.length > 0 && (
        <Breakdown report={report} measure={measure} of="groups" title="By group">
          <p class="hint">Calls count in each group that the member was in that day.</p>
          <button
            type="button"
            class="button small"
            onClick={() => download(`usage/export/?by=group&since=${report.since}&until=${report.until}`)}
          >
            <Download />
            CSV by group
          </button>
        </Breakdown>
      )}
      <Breakdown report={report} measure={measure} of="profiles" title="By model" />
      <Breakdown report={report} measure={measure} of="purposes" title="By purpose" />
    </>
  );
}

export function Usage() {
  const [periods] = useState(months);
  const [period, setPeriod] = useState(periods[0]?.period);
  const [measure, setMeasure] = useState<Measure>("tokens");
  const [[report, error], setLoaded] = useState<[UsageReport?, ApiError?]>([]);
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    let wanted = true;
    setLoaded([]);
    void loadAllowance();
    api.get<UsageReport>(`usage/?${period}`).then(
      (found) => wanted && setLoaded([found]),
      (failure) => wanted && setLoaded([undefined, asApiError(failure)]),
    );
    return () => (wanted = false);
  }, [period, attempt]);

  const everyone = may("audit:read");
  const csv = (
    <button type="button" class="button" onClick={() => download(`usage/export/?${period}`)}>
      <Download />
      Download CSV
    </button>
  );
  return (
    <>
      <Heading title="Usage" action={csv}>
        What {everyone ? "the team’s" : "your"} model calls used, and what they cost at the prices of the
        time.
      </Heading>
      <div class="usage">
        <Gauges />
        {everyone && <TeamCaps />}
        <div class="usage-choices">
          <select aria-label="Month" onChange={(event) => setPeriod(event.currentTarget.value)}>
            {periods.map((month) => (
              <option key={month.period} value={month.period}>
                {month.name}
              </option>
            ))}
          </select>
          <select aria-label="Chart" onChange={(event) => setMeasure(event.currentTarget.value as Measure)}>
            <option value="tokens">Chart tokens</option>
            <option value="cost">Chart cost</option>
          </select>
        </div>
        {error && <LoadFailure error={error} retry={() => setAttempt(attempt + 1)} />}
        {report ? <Figures report={report} measure={measure} /> : !error && <Skeleton />}
      </div>
      {everyone && boot.chat && period && <Ratings period={period} />}
      {everyone && <Quotas />}
    </>
  );
}
