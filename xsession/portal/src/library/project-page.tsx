import { Ellipsis, FileText, Pencil, Plus, ScanText, Trash2, X } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, Project } from "../api/types";
import { showFileText } from "../chat/file-text";
import { Starter } from "../chat/new-chat";
import { Heading, Row } from "../settings/layout";
import { TopBar } from "../shell/top-bar";
import { conversations } from "../state/conversations";
import { Listing } from "../state/listing";
import { Pages } from "../state/pages";
import { navigate } from "../state/router";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { useFilePicker } from "../ui/files";
import { plural } from "../ui/format";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { IconButton } from "../ui/icon-button";
import { Menu, MenuItem } from "../ui/menu";
import { Loaded, Notice } from "../ui/states";
import { ChatLinks } from "./chat-links";
import { projects } from "./state";

function ProjectForm({ project }: { project?: Project }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    const rules = text(data, "rules")
      .split("\n")
      .map((line) => line.replace(/^\s*[-*•]\s+/, "").trim())
      .filter(Boolean);
    const fields = { name: text(data, "name"), system_prompt: text(data, "system_prompt"), rules };
    const { id } = await (project
      ? api.patch<Project>(`projects/${project.id}/`, fields)
      : api.post<Project>("projects/", fields));
    await projects.load();
    closeDialog();
    navigate(`/projects/${id}/`);
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Name" name="name">
        {(control) => <input {...control} required dir="auto" defaultValue={project?.name} />}
      </Field>
      <Field label="System prompt" name="system_prompt" hint="Comes before each chat’s own.">
        {(control) => <textarea {...control} rows={5} dir="auto" defaultValue={project?.system_prompt} />}
      </Field>
      <Field
        label="Standing rules"
        name="rules"
        hint="One a line. They reach the model word for word, however long a chat grows."
      >
        {(control) => <textarea {...control} rows={4} dir="auto" defaultValue={project?.rules.join("\n")} />}
      </Field>
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

export const editProject = (project?: Project) =>
  openDialog(project ? "Edit project" : "New project", <ProjectForm project={project} />, { wide: true });

function Files({ url }: { url: string }) {
  const files = useMemo(
    () => new Listing<{ id: string; name: string; characters: number; warnings: string[] }>(url),
    [url],
  );
  const action = useAction();
  const add = (chosen: File[]) => action.run(() => api.uploadEach(url, chosen, files.load));
  const picker = useFilePicker(add);
  return (
    <>
      <div class="section-title">
        <h3>Files</h3>
        {picker.input}
        <button type="button" class="button small" aria-busy={action.busy} onClick={picker.open}>
          <Plus />
          Add files
        </button>
      </div>
      <FormError error={action.error} />
      <Loaded from={files}>
        {(rows) =>
          rows.length ? (
            <ul class="card">
              {rows.map(({ id, name, characters, warnings }) => (
                <Row
                  key={id}
                  lead={<FileText />}
                  title={name}
                  detail={[plural(characters, "character"), ...warnings].join(" · ")}
                >
                  <IconButton
                    label={`Show the text read from ${name}`}
                    icon={ScanText}
                    onClick={() => showFileText(name, `${url}${id}/`)}
                  />
                  <IconButton
                    label={`Remove ${name}`}
                    icon={X}
                    onClick={() => api.delete(`${url}${id}/`).then(files.load)}
                  />
                </Row>
              ))}
            </ul>
          ) : (
            <p class="hint">Documents here can be read from every chat of the project.</p>
          )
        }
      </Loaded>
    </>
  );
}

function Details({ project }: { project: Project }) {
  const url = `projects/${project.id}/`;
  const chats = useMemo(
    () => new Pages<Conversation>(`conversations/?ordering=-updated_at&project=${project.id}`),
    [url],
  );
  const remove = () =>
    confirmThen({
      title: `Delete ${project.name}?`,
      text: "Its prompt, rules and files are deleted. Its chats are kept.",
      verb: "Delete",
      async run() {
        await api.delete(url);
        navigate("/", { replace: true });
        await Promise.all([projects.load(), conversations.refresh()]);
      },
    });
  const actions = (
    <Menu label="Project actions" trigger={<Ellipsis />}>
      <MenuItem icon={Pencil} onSelect={() => editProject(project)}>
        Edit
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={remove}>
        Delete
      </MenuItem>
    </Menu>
  );
  return (
    <>
      <Heading title={project.name} action={actions}>
        {project.system_prompt ? "A system prompt" : "No system prompt"} and{" "}
        {plural(project.rules.length, "standing rule")}
      </Heading>
      <Starter project={project.id} />
      <Files url={`${url}files/`} />
      <h3 class="section-title">Chats</h3>
      <ChatLinks from={chats} none="Start one above, or move one here from its menu." />
    </>
  );
}

export function ProjectPage({ id }: { id: string }) {
  const project = projects.rows.value?.find((each) => each.id === id);
  return (
    <>
      <TopBar title={project?.name ?? "Project"} quiet />
      <div class="page scrolls">
        <div class="column project">
          <Loaded from={projects}>
            {() => (project ? <Details project={project} /> : <Notice>This project is not here.</Notice>)}
          </Loaded>
        </div>
      </div>
    </>
  );
}
