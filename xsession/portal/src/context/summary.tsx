// Reading, correcting and rolling back a summary, and every attempt at one.

import { CircleCheck, CircleX, Pencil, Undo2 } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Gate, Summary } from "../api/types";
import { Markdown } from "../markdown/markdown";
import { useFetched } from "../state/fetched";
import { Pages } from "../state/pages";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { moment } from "../ui/format";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { LoadFailure, Notice, Paged, Skeleton } from "../ui/states";
import { toast } from "../ui/toasts";
import type { Memory } from "./memory";

const GATES: Record<string, string> = {
  sections: "Sections",
  complete: "Complete",
  not_refusal: "No refusal",
  not_echo: "No echo",
  not_loop: "No loop",
  substance: "Substance",
  smaller: "Smaller",
  fits: "Fits",
  facts: "Facts",
};
const STATUSES = {
  preparing: "Being written",
  prepared: "Ready",
  committed: "Accepted",
  rejected: "Rejected",
  failed: "Failed",
};

function author({ origin, model }: Summary): string {
  if (origin === "correction") return "Corrected by you";
  return origin === "external" ? "Written by a program" : `Written by ${model || "the model"}`;
}

export function Gates({ gates }: { gates: Gate[] }) {
  return (
    <ul class="gates" aria-label="Checks">
      {gates.map(({ name, passed, detail }) => (
        <li key={name + detail} class={passed ? "passed" : "failed"}>
          {passed ? (
            <CircleCheck role="img" aria-label="Passed" />
          ) : (
            <CircleX role="img" aria-label="Failed" />
          )}
          <span>
            <b>{GATES[name] ?? name}.</b> {detail}
          </span>
        </li>
      ))}
    </ul>
  );
}

export const failedGates = (summary: Summary): Gate[] => summary.gates.filter((gate) => !gate.passed);

function Record({ summary }: { summary: Summary }) {
  return (
    <div class="form">
      {summary.error && <Notice tone="warning">{summary.error.message}</Notice>}
      {summary.text && (
        <div class="summary-text">
          <Markdown text={summary.text} />
        </div>
      )}
      {summary.facts.length > 0 && (
        <Fold label={`Facts carried word for word beside it (${summary.facts.length})`}>
          <div class="plain" dir="auto">
            {summary.facts.join("\n")}
          </div>
        </Fold>
      )}
      <Gates gates={summary.gates} />
    </div>
  );
}

function Correction({ memory, summary }: { memory: Memory; summary: Summary }) {
  const action = useAction();
  const [faults, setFaults] = useState<Gate[]>([]);
  const submit = async (data: FormData) => {
    const made = await api.post<Summary>(`summaries/${summary.id}/correct/`, { text: text(data, "text") });
    if (made.status !== "committed") return setFaults(failedGates(made));
    void memory.refresh();
    closeDialog();
    toast("The corrected summary is in use.");
  };
  return (
    <Form action={action} submit={submit}>
      <Field
        label="Summary text"
        name="text"
        hint="Keep the six headings. Your text goes through the same checks as the model’s."
        error={action.error}
      >
        {(control) => <textarea {...control} required rows={15} dir="auto" defaultValue={summary.text} />}
      </Field>
      {faults.length > 0 && (
        <Notice tone="error">
          This text was not accepted, so the summary is unchanged.
          <Gates gates={faults} />
        </Notice>
      )}
      <FormError error={action.error} shown={["text"]} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

function InUse({ memory }: { memory: Memory }) {
  const id = memory.overview.value?.summary_id;
  const { value: summary, error, retry } = useFetched<Summary>(id ? `summaries/${id}/` : null);
  if (!id) return <p>No summary is in use.</p>;
  if (!summary) return error ? <LoadFailure error={error} retry={retry} /> : <Skeleton />;
  const correct = () =>
    openDialog("Correct the summary", <Correction memory={memory} summary={summary} />, { wide: true });
  const rollBack = () =>
    confirmThen({
      title: "Roll back this summary?",
      text: "The version before it is used again, with the original messages that it does not cover.",
      verb: "Roll back",
      run: () => api.post(`summaries/${id}/rollback/`).then(memory.refresh),
    });
  return (
    <div class="form">
      <div class="summary-head">
        <p class="hint">
          {author(summary)}, {moment(summary.created_at)}
        </p>
        <button type="button" class="button small" onClick={correct}>
          <Pencil />
          Correct
        </button>
        <button type="button" class="button small" onClick={rollBack}>
          <Undo2 />
          Roll back
        </button>
      </div>
      <Record summary={summary} />
    </div>
  );
}

function History({ memory }: { memory: Memory }) {
  const pages = useMemo(() => new Pages<Summary>(`${memory.url}summaries/?page_size=20`), [memory]);
  const label = (summary: Summary) => {
    const inUse = summary.id === memory.overview.value?.summary_id;
    const status = inUse ? "In use" : summary.rolled_back ? "Rolled back" : STATUSES[summary.status];
    return (
      <>
        <span class={inUse ? "tag accent" : "tag"}>{status}</span>
        {author(summary)}, {moment(summary.created_at)}
      </>
    );
  };
  return (
    <Paged from={pages}>
      {(rows) =>
        rows.map((summary) => (
          <Fold key={summary.id} label={label(summary)}>
            <Record summary={summary} />
          </Fold>
        ))
      }
    </Paged>
  );
}

export const openSummary = (memory: Memory) =>
  openDialog("Summary", <InUse memory={memory} />, { wide: true });

export const openHistory = (memory: Memory) =>
  openDialog("Summaries and attempts", <History memory={memory} />, { wide: true });
