import { Ellipsis, Pencil, Trash2, Users } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { api } from "../api/client";
import type { Conversation, Project } from "../api/types";
import { Starter } from "../chat/new-chat";
import { Heading } from "../settings/layout";
import { TopBar } from "../shell/top-bar";
import { conversations } from "../state/conversations";
import { memberName } from "../state/members";
import { Pages } from "../state/pages";
import { profileById, profiles } from "../state/profiles";
import { navigate } from "../state/router";
import { me } from "../state/session";
import { toolServers } from "../tools/toolkit";
import { confirmThen, openDialog } from "../ui/dialogs";
import { Fold } from "../ui/fold";
import { plural } from "../ui/format";
import { Menu, MenuItem } from "../ui/menu";
import { Loaded, Notice } from "../ui/states";
import { ChatLinks } from "./chat-links";
import { ProjectFiles } from "./project-files";
import { editProject } from "./project-form";
import { Grantees, sharesOf } from "./share";
import { projects } from "./state";

function Sharing({ project }: { project: Project }) {
  const model = profileById(project.profile);
  const servers = toolServers.rows.value?.filter(({ id }) => project.tool_servers.includes(id)) ?? [];
  const limited = [...(model ? [model] : []), ...servers].filter(({ shared }) => !shared);
  const [own, ofGroups] = [limited.filter((row) => !row.given_out), limited.filter((row) => row.given_out)];
  return (
    <div class="form">
      <p class="hint">
        They can chat with its instructions and files, and download the files. Those who can write can also
        edit them. Everyone’s chats stay their own.
      </p>
      {own.length > 0 && (
        <Notice>
          Only you can use {own.map(({ name }) => name).join(", ")}. Sharing lends no key or token.
        </Notice>
      )}
      {ofGroups.length > 0 && (
        <Notice>Only some groups can use {ofGroups.map(({ name }) => name).join(", ")}.</Notice>
      )}
      <Grantees address={`projects/${project.id}/`} writable />
    </div>
  );
}

/** Whose it is, and who else has it. */
function Standing({ project }: { project: Project }) {
  const { shares } = sharesOf(`projects/${project.id}/`);
  useEffect(() => void shares.load(), [shares]);
  const given = shares.rows.value ?? [];
  if (project.owner !== me.value.id)
    return (
      <>
        Shared by <bdi>{memberName(project.owner)}</bdi>. Your chats are private.
      </>
    );
  if (given.some(({ member, group }) => !member && !group))
    return <>Shared with everyone in {me.value.tenant.name}.</>;
  const groups = given.filter(({ group }) => group).length;
  const parts = [
    groups && plural(groups, "group"),
    given.length - groups && plural(given.length - groups, "teammate"),
  ];
  return <>{given.length ? `Shared with ${parts.filter(Boolean).join(" and ")}.` : "Not shared."}</>;
}

function Instructions({ project }: { project: Project }) {
  const { system_prompt, rules } = project;
  if (!system_prompt && !rules.length) return null;
  const parts = [system_prompt && "a system prompt", rules.length && plural(rules.length, "standing rule")];
  return (
    <div class="project-instructions">
      <Fold label={`Instructions: ${parts.filter(Boolean).join(" and ")}`}>
        <p class="plain" dir="auto">
          {[system_prompt, ...rules.map((rule) => `• ${rule}`)].filter(Boolean).join("\n")}
        </p>
      </Fold>
    </div>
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
      text: "Its prompt, rules and files are deleted, for everyone who has it. Its chats are kept.",
      verb: "Delete",
      async run() {
        await api.delete(url);
        navigate("/", { replace: true });
        await Promise.all([projects.load(), conversations.refresh()]);
      },
    });
  const share = () => openDialog("Share this project", <Sharing project={project} />);
  const actions = project.access !== "read" && (
    <Menu label="Project actions" trigger={<Ellipsis />}>
      <MenuItem icon={Pencil} onSelect={() => editProject(project)}>
        Edit
      </MenuItem>
      {project.access === "manage" && (
        <>
          <MenuItem icon={Users} onSelect={share}>
            Share
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={remove}>
            Delete
          </MenuItem>
        </>
      )}
    </Menu>
  );
  useEffect(() => void toolServers.load(), [project.tool_servers.join()]);
  const lacksModel = project.profile && profiles.rows.value && !profileById(project.profile);
  return (
    <>
      <Heading title={project.name} action={actions}>
        <Standing project={project} /> {lacksModel && "Its model is private, so you have your usual one."}
      </Heading>
      <Instructions project={project} />
      <Starter project={project} />
      <ProjectFiles project={project} />
      <h3 class="section-title">Chats</h3>
      <ChatLinks from={chats} none="Start one above, or move one here from its menu." />
    </>
  );
}

export function ProjectPage({ id }: { id: string }) {
  const project = projects.rows.value?.find((each) => each.id === id);
  // A teammate may have shared or changed it since the list was read.
  useEffect(() => void projects.load(), [id]);
  return (
    <>
      <TopBar title={project?.name ?? "Project"} quiet />
      <div class="page scrolls">
        <div class="column project">
          <Loaded from={projects}>
            {() =>
              project ? <Details key={id} project={project} /> : <Notice>This project is not here.</Notice>
            }
          </Loaded>
        </div>
      </div>
    </>
  );
}
