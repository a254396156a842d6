import { useEffect, useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Delivery, Webhook } from "../api/types";
import { Pages } from "../state/pages";
import { openDialog } from "../ui/dialogs";
import { capitalised, moment, plural } from "../ui/format";
import { Switch } from "../ui/forms";
import { Paged } from "../ui/states";
import { toast, toastError } from "../ui/toasts";

const REFRESH_MILLISECONDS = 2000;

function DeliveryRow({ delivery, resend }: { delivery: Delivery; resend?(): unknown }) {
  const { event, status, attempts, next_attempt_at, created_at, payload } = delivery;
  return (
    <li>
      <details class="delivery">
        <summary>
          <code>{event}</code> <span class={`tag ${status}`}>{capitalised(status)}</span>{" "}
          <span class="hint">
            {moment(created_at)} {attempts.at(-1)?.error}
          </span>
        </summary>
        <ol class="hint">
          {attempts.map(({ at, status, error, milliseconds }) => (
            <li key={at}>
              {moment(at)}: {error || `The receiver answered ${status}.`} ({milliseconds} ms)
            </li>
          ))}
        </ol>
        {next_attempt_at && attempts.length > 0 && (
          <p class="hint">Next attempt: {moment(next_attempt_at)}</p>
        )}
        <pre>{JSON.stringify(payload, null, 2)}</pre>
        {resend && (
          <button type="button" class="button small" onClick={resend}>
            Send again
          </button>
        )}
      </details>
    </li>
  );
}

function Deliveries({ webhook }: { webhook: Webhook }) {
  const url = `webhooks/${webhook.id}/`;
  const [onlyFailed, setOnlyFailed] = useState(false);
  const deliveries = useMemo(
    () => new Pages<Delivery>(`${url}deliveries/${onlyFailed ? "?status=failed" : ""}`),
    [onlyFailed],
  );
  useEffect(() => {
    const timer = setInterval(deliveries.load, REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, [deliveries]);
  const ping = () => api.post(`${url}ping/`).then(deliveries.load, toastError);
  const resend = (delivery?: string) =>
    api.post<{ queued: number }>(`${url}resend/`, { delivery }).then(({ queued }) => {
      toast(`Queued ${plural(queued, "event")}.`);
      return deliveries.load();
    }, toastError);
  return (
    <div class="form">
      {webhook.enabled && (
        <div class="actions">
          <button type="button" class="button small" onClick={ping}>
            Send a ping
          </button>
          <button type="button" class="button small" onClick={() => resend()}>
            Retry all that have not arrived
          </button>
        </div>
      )}
      <Switch label="Only those given up" on={onlyFailed} set={async (on) => setOnlyFailed(on)} />
      <Paged from={deliveries}>
        {(rows) =>
          rows.length ? (
            <ul class="deliveries">
              {rows.map((row) => (
                <DeliveryRow
                  key={row.id}
                  delivery={row}
                  resend={webhook.enabled ? () => resend(row.id) : undefined}
                />
              ))}
            </ul>
          ) : (
            <p class="hint">None in the last 30 days.</p>
          )
        }
      </Paged>
    </div>
  );
}

export const showDeliveries = (webhook: Webhook, name: string) =>
  openDialog(`Deliveries to ${name}`, <Deliveries webhook={webhook} />, { wide: true });
