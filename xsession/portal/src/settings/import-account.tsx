import { FileUp } from "lucide-preact";
import { useMemo } from "preact/hooks";
import type { Import, Omission, Omitted } from "../api/types";
import { Pages } from "../state/pages";
import { openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { count, moment, plural } from "../ui/format";
import { Paged } from "../ui/states";
import { Row } from "./layout";

function Line({ within, children }: { within: string | null; children: string }) {
  return (
    <li>
      {within && <bdi>“{within}”: </bdi>}
      <bdi>{children}</bdi>
    </li>
  );
}

function Omissions({ rows }: { rows: Omission[] }) {
  return (
    <ul class="import-lines">
      {rows.map(({ within, name }, at) => (
        <Line key={at} within={within}>
          {name}
        </Line>
      ))}
    </ul>
  );
}

function AllOmissions({ path }: { path: string }) {
  const pages = useMemo(() => new Pages<Omission>(path), [path]);
  return <Paged from={pages}>{(rows) => <Omissions rows={rows} />}</Paged>;
}

function OmittedKind({ job, omitted }: { job: Import; omitted: Omitted }) {
  const path = `imports/${job.id}/omissions/?kind=${omitted.kind}`;
  return (
    <Fold label={`${omitted.description} (${count(omitted.count)})`}>
      <Omissions rows={omitted.first} />
      {omitted.count > omitted.first.length && (
        <button
          type="button"
          class="button small"
          onClick={() => openDialog(omitted.description, <AllOmissions path={path} />)}
        >
          Show all
        </button>
      )}
    </Fold>
  );
}

function Problems({ problems }: Pick<Import, "problems">) {
  const lines = (
    <ul class="import-lines">
      {problems.map(({ conversation, message }, at) => (
        <Line key={at} within={conversation}>
          {message}
        </Line>
      ))}
    </ul>
  );
  return problems.length > 1 ? <Fold label={plural(problems.length, "problem")}>{lines}</Fold> : lines;
}

/** One import with its account: how much arrived, and the name of everything that did not. */
export function ImportRow({ job }: { job: Import }) {
  const arrived = Object.entries(job.arrived)
    .filter(([, number]) => number > 0)
    .map(([name, number]) => plural(number, name.replace("_", " ").slice(0, -1)));
  const detail = (
    <div class="import-account">
      <p>
        {moment(job.created_at)} · {count(job.imported)} imported
        {job.extended > 0 && ` (${count(job.extended)} extended)`}, {count(job.skipped)} skipped
      </p>
      {arrived.length > 0 && (
        <p>
          <b>Arrived:</b> {arrived.join(", ")}
        </p>
      )}
      {job.problems.length > 0 && <Problems problems={job.problems} />}
      {job.omitted.length > 0 && (
        <p>
          <b>Did not arrive:</b>
        </p>
      )}
      {job.omitted.map((omitted) => (
        <OmittedKind key={omitted.kind} job={job} omitted={omitted} />
      ))}
    </div>
  );
  return (
    <Row
      lead={<FileUp />}
      title={job.name}
      tags={job.status === "failed" && <span class="tag warning">Failed</span>}
      detail={detail}
    >
      {job.status === "running" && <progress value={job.progress} aria-label="Importing" />}
    </Row>
  );
}
