import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import type { Allowance, Limit } from "../api/types";
import { may } from "../state/session";
import { count } from "../ui/format";
import { Notice } from "../ui/states";
import { money } from "./amounts";

export const allowance = signal<Allowance | null>(null);

/** A failure leaves the last answer in place: the server enforces the quota whatever is shown. */
export async function loadAllowance(): Promise<void> {
  allowance.value = await api.get<Allowance>("usage/allowance/").catch(() => allowance.value);
}

/** Above the composer. It asks again each time that the chat comes to rest. */
export function QuotaWarning({ busy, hidden }: { busy: boolean; hidden: boolean }) {
  useEffect(() => void (busy || loadAllowance()), [busy]);
  const now = allowance.value;
  if (!now?.message || hidden) return null;
  const link = (
    <a class="button small" href="/settings/usage/">
      See usage
    </a>
  );
  return (
    <Notice tone={now.state === "warning" ? "warning" : "error"} action={link}>
      {now.message}
    </Notice>
  );
}

function Gauge({ limit, currency }: { limit: Limit; currency: string }) {
  const capped = limit.subject === "cap" ? ", capped by the operator" : "";
  const whose = limit.subject === "member" ? "Your" : "The team’s";
  const name = limit.group ? `${limit.group_name}: ${limit.measure}` : `${whose} ${limit.measure}${capped}`;
  const amount = (value: string) =>
    limit.measure === "cost" ? money(value, currency) : count(Number(value));
  return (
    <GaugeLine name={name} used={amount(limit.used)} limit={amount(limit.limit)} percent={limit.percent} />
  );
}

export function GaugeLine({
  name,
  used,
  limit,
  percent,
}: {
  name: string;
  used: string;
  limit: string;
  percent: number;
}) {
  const tone = percent >= 100 ? "error" : percent >= 80 ? "warning" : "";
  return (
    <li class="usage-line">
      <bdi>{name}</bdi>
      <span class="usage-number">
        {used} of {limit}
      </span>
      <span class="usage-number hint">{count(percent)}%</span>
      <span class={`usage-bar ${tone}`}>
        <i style={{ width: `${Math.min(100, percent)}%` }} />
      </span>
    </li>
  );
}

export function Gauges() {
  const now = allowance.value;
  // Whoever may read the team's caps gets them in a card of their own.
  const limits = now?.limits.filter((limit) => limit.subject !== "cap" || !may("audit:read"));
  if (!now || !limits?.length) return null;
  return (
    <section class="card padded" aria-label="Your quotas this month">
      <h3>Your quotas this month</h3>
      <ul>
        {limits.map((limit) => (
          <Gauge key={(limit.group ?? limit.subject) + limit.measure} limit={limit} currency={now.currency} />
        ))}
      </ul>
    </section>
  );
}
