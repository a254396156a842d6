import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Cap, Caps } from "../api/types";
import { bytes, count } from "../ui/format";
import { GaugeLine } from "./allowance";
import { money } from "./amounts";

const NAMES: Record<string, string> = {
  storage: "Storage",
  members: "Members",
  tokens: "Tokens this month",
  cost: "Cost this month",
};

function amount(cap: Cap, value: string, currency: string): string {
  if (cap.measure === "cost") return money(value, currency);
  return (cap.measure === "storage" ? bytes : count)(Number(value));
}

/** The operator's caps on the team. Most teams have none, and then nothing is shown. */
export function TeamCaps() {
  const [found, setFound] = useState<Caps>();
  useEffect(() => void api.get<Caps>("usage/caps/").then(setFound, () => {}), []);
  if (!found?.caps.length) return null;
  return (
    <section class="card padded" aria-label="The team’s caps">
      <h3>The team’s caps</h3>
      <p class="hint">Only the server’s operator can change these.</p>
      <ul>
        {found.caps.map((cap) => (
          <GaugeLine
            key={cap.measure}
            name={NAMES[cap.measure] ?? cap.measure}
            used={amount(cap, cap.used, found.currency)}
            limit={amount(cap, cap.limit, found.currency)}
            percent={cap.percent}
          />
        ))}
      </ul>
    </section>
  );
}
