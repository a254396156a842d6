import { api } from "../api/client";
import type { Project } from "../api/types";
import { byName, profileById, profiles } from "../state/profiles";
import { navigate } from "../state/router";
import { toolServers } from "../tools/toolkit";
import { useAction } from "../ui/action";
import { closeDialog, DialogActions, openDialog } from "../ui/dialogs";
import { Check, Field, Form, FormError, Submit, text } from "../ui/forms";
import { Loaded } from "../ui/states";
import { projects } from "./state";

function Model({ chosen }: { chosen?: string | null }) {
  const hint = "New chats start with it. Whoever may not use it gets their usual one.";
  return (
    <Loaded from={profiles}>
      {(rows) => (
        <Field label="Model" name="profile" hint={hint}>
          {(control) => (
            <select {...control}>
              <option value="">Each person’s usual model</option>
              {chosen && !profileById(chosen) && (
                <option value={chosen} selected>
                  A teammate’s private model
                </option>
              )}
              {byName(rows).map(({ id, name, shared }) => (
                <option key={id} value={id} selected={id === chosen}>
                  {shared ? name : `${name} (only for you)`}
                </option>
              ))}
            </select>
          )}
        </Field>
      )}
    </Loaded>
  );
}

function ToolServers({ chosen }: { chosen: string[] }) {
  return (
    <Loaded from={toolServers}>
      {(rows) => {
        const unseen = chosen.filter((id) => !rows.some((server) => server.id === id));
        return (
          rows.length + unseen.length > 0 && (
            <fieldset class="picker">
              <legend>Tool servers of new chats</legend>
              {rows.map(({ id, name, shared }) => (
                <Check
                  key={id}
                  name="tool_servers"
                  value={id}
                  label={name}
                  hint={shared ? undefined : "Only for you"}
                  on={chosen.includes(id)}
                />
              ))}
              {unseen.map((id) => (
                <Check key={id} name="tool_servers" value={id} label="A teammate’s private server" on />
              ))}
            </fieldset>
          )
        );
      }}
    </Loaded>
  );
}

function ProjectForm({ project }: { project?: Project }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    const rules = text(data, "rules")
      .split("\n")
      .map((line) => line.replace(/^\s*[-*•]\s+/, "").trim())
      .filter(Boolean);
    const fields = {
      name: text(data, "name"),
      system_prompt: text(data, "system_prompt"),
      rules,
      ...(profiles.rows.value && { profile: text(data, "profile") || null }),
      ...(toolServers.rows.value && { tool_servers: data.getAll("tool_servers") }),
    };
    // Only what was changed here, so that a teammate's change to another field is not undone.
    const changed = Object.entries(fields).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(project?.[name as keyof Project]),
    );
    const { id } = await (project
      ? api.patch<Project>(`projects/${project.id}/`, Object.fromEntries(changed))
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
      <Model chosen={project?.profile} />
      <ToolServers chosen={project?.tool_servers ?? []} />
      <FormError error={action.error} />
      <DialogActions>
        <Submit action={action}>Save</Submit>
      </DialogActions>
    </Form>
  );
}

export const editProject = (project?: Project) =>
  openDialog(project ? "Edit project" : "New project", <ProjectForm project={project} />, { wide: true });
