import { Download, Upload } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { boot } from "../api/boot";
import { api, download } from "../api/client";
import type { Import } from "../api/types";
import { projects } from "../library/state";
import { conversations } from "../state/conversations";
import { Pages } from "../state/pages";
import { isAdmin, may } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { useDrop, useFilePicker } from "../ui/files";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { Paged } from "../ui/states";
import { ImportRow } from "./import-account";
import { Heading } from "./layout";

const imports = new Pages<Import>("imports/");

function Imports() {
  const action = useAction();
  const running = imports.rows.value?.some(({ status }) => status === "running");
  useEffect(() => {
    void Promise.all([conversations.refresh(), projects.load()]);
    if (!running) return;
    const timer = setInterval(imports.load, 1000);
    return () => clearInterval(timer);
  }, [running, imports.rows.value?.length]);
  const send = (files: File[]) => action.run(() => api.uploadEach("imports/", files, imports.load));
  useDrop(send);
  const picker = useFilePicker(send);
  const choose = (
    <button type="button" class="button primary" aria-busy={action.busy} onClick={picker.open}>
      <Upload />
      {action.busy ? "Uploading…" : "Choose a file"}
    </button>
  );
  return (
    <>
      <Heading title="Import" action={choose}>
        An export of ChatGPT, Claude, DeepSeek, LibreChat, Open WebUI or xsession, as you downloaded it:
        choose it, or drop it here. What is here already is skipped, and a chat that has grown is extended.
      </Heading>
      {picker.input}
      <FormError error={action.error} />
      <Paged from={imports} onRequest>
        {(rows) =>
          rows.length > 0 && (
            <ul class="card" aria-label="Imports">
              {rows.map((job) => (
                <ImportRow key={job.id} job={job} />
              ))}
            </ul>
          )
        }
      </Paged>
    </>
  );
}

function TeamExport() {
  const action = useAction();
  const submit = async (data: FormData) => {
    download(`export/?${new URLSearchParams({ of: "tenant", reason: text(data, "reason") })}`);
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <Field
        label="Reason"
        name="reason"
        hint="This reads every member’s chats, so it goes into the audit log."
      >
        {(control) => <input {...control} required pattern=".*\S.*" maxLength={500} dir="auto" />}
      </Field>
      <DialogActions>
        <Submit action={action}>Export</Submit>
      </DialogActions>
    </Form>
  );
}

export function Data() {
  return (
    <>
      {boot.chat && may("conversations:write") && <Imports />}
      <Heading title="Export">
        Chats with their files and versions, archives, projects, prompts and sessions, as a ZIP that imports
        again. It holds no key.
      </Heading>
      <div class="inline">
        <button type="button" class="button" onClick={() => download("export/")}>
          <Download />
          Export mine
        </button>
        {isAdmin.value && (
          <button
            type="button"
            class="button"
            onClick={() => openDialog("Export the whole team", <TeamExport />)}
          >
            <Download />
            Export the whole team
          </button>
        )}
      </div>
    </>
  );
}
