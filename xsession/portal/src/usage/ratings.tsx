// What admins see of the team's ratings in a month.

import { ThumbsDown, ThumbsUp } from "lucide-preact";
import { useMemo } from "preact/hooks";
import type { RatingCounts, SentRating } from "../api/types";
import { Heading, Row } from "../settings/layout";
import { useFetched } from "../state/fetched";
import { Pages } from "../state/pages";
import { may } from "../state/session";
import { Fold } from "../ui/fold";
import { count, day, percent } from "../ui/format";
import { LoadFailure, Paged, Skeleton } from "../ui/states";

function Counts({ period }: { period: string }) {
  const { value, error, retry } = useFetched<RatingCounts>(`ratings/counts/?${period}`);
  if (!value) return error ? <LoadFailure error={error} retry={retry} /> : <Skeleton />;
  return (
    <section class="card padded" aria-label="Ratings by model">
      <h3>By model</h3>
      {!value.models.length && <p class="hint">No answer was rated in this month.</p>}
      <ul>
        {value.models.map(({ model, up, down }) => (
          <li key={model} class="usage-line">
            <bdi>{model || "No model named"}</bdi>
            <span class="usage-number">
              {count(up)} up, {count(down)} down
            </span>
            <span class="usage-number hint">{percent(up / (up + down))} up</span>
            <span class="usage-bar">
              <i style={{ width: percent(up / (up + down)) }} />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function SentRow({ sent }: { sent: SentRating }) {
  const detail = (
    <>
      <bdi>{sent.member_name}</bdi> · {day(sent.created_at)}
      <p class="plain sent-comment">{sent.comment}</p>
      {sent.answer !== null && (
        <Fold label="Question and answer">
          <p class="plain sent-comment">{sent.question}</p>
          <p class="plain">{sent.answer}</p>
        </Fold>
      )}
    </>
  );
  const up = sent.value === "up";
  return (
    <Row
      lead={up ? <ThumbsUp /> : <ThumbsDown />}
      title={sent.model || "No model named"}
      tags={<span class={up ? "tag accent" : "tag warning"}>{up ? "Good" : "Bad"}</span>}
      detail={detail}
    />
  );
}

export function Ratings({ period }: { period: string }) {
  const sent = useMemo(() => new Pages<SentRating>(`ratings/sent/?page_size=20&${period}`), [period]);
  return (
    <>
      <Heading title="Ratings">
        How the team rated answers in that month. Text is shown only where the person chose to send it.
      </Heading>
      <div class="usage">
        <Counts period={period} />
        {may("tenant:write") && (
          <Paged from={sent} onRequest>
            {(rows) =>
              rows.length > 0 && (
                <ul class="card" aria-label="Sent ratings">
                  {rows.map((row) => (
                    <SentRow key={row.id} sent={row} />
                  ))}
                </ul>
              )
            }
          </Paged>
        )}
      </div>
    </>
  );
}
