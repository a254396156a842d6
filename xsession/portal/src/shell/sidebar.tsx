import {
  ArchiveIcon,
  Folder,
  Inbox,
  Link2,
  type LucideIcon,
  MessagesSquare,
  PanelLeft,
  Plus,
  Search,
  Settings,
  ShieldCheck,
  ShieldQuestion,
  SquarePen,
} from "lucide-preact";
import { useEffect } from "preact/hooks";
import { boot, inAdmin } from "../api/boot";
import { unread } from "../inbox/unread";
import { editProject } from "../library/project-form";
import { projects } from "../library/state";
import { settingsHome } from "../settings/settings-page";
import { path } from "../state/router";
import { may, me } from "../state/session";
import { IconButton } from "../ui/icon-button";
import { Gradually } from "../ui/states";
import { AccountMenu } from "./account-menu";
import { ConversationList } from "./conversation-list";
import { showSidebar } from "./drawer";

function NavLink(props: {
  href: string;
  within?: string;
  icon: LucideIcon;
  count?: number;
  children: string;
}) {
  const here = path.value.startsWith(props.within ?? props.href);
  return (
    <a class="nav-link" href={props.href} aria-current={here ? "true" : undefined}>
      <props.icon />
      <bdi class="clip">{props.children}</bdi>
      {!!props.count && <span class="unread-count">{props.count > 99 ? "99+" : props.count}</span>}
    </a>
  );
}

/** More would push the chats out of sight. */
const PROJECTS_SHOWN = 5;

function Projects() {
  useEffect(() => void projects.load(), []);
  return (
    <>
      <div class="nav-heading with-action">
        <h2>Projects</h2>
        <IconButton label="New project" icon={Plus} onClick={() => editProject()} />
      </div>
      <Gradually rows={projects.rows.value ?? []} first={PROJECTS_SHOWN}>
        {(rows) =>
          rows.map(({ id, name }) => (
            <NavLink key={id} href={`/projects/${id}/`} icon={Folder}>
              {name}
            </NavLink>
          ))
        }
      </Gradually>
    </>
  );
}

/** The list of chats grows as Tab goes down it, so what is under it needs another way in. */
const skipTheList = () => document.querySelector<HTMLElement>(".sidebar-foot a")?.focus();

export function Sidebar() {
  return (
    <nav class="sidebar" aria-label="Main">
      <div class="sidebar-head">
        <span class="brand">
          <img src={boot.mark} alt="" width={26} height={26} />
          xsession
        </span>
        <button
          id="hide-sidebar"
          type="button"
          class="icon-button"
          aria-label="Hide sidebar"
          onClick={() => showSidebar(false)}
        >
          <PanelLeft />
        </button>
      </div>
      {boot.chat && may("conversations:write") && (
        <a class="button new-chat" href="/">
          <SquarePen />
          New chat
        </a>
      )}
      {may("conversations:read") && (
        <div class="sidebar-links">
          <NavLink href="/inbox/" icon={Inbox} count={unread.value}>
            Inbox
          </NavLink>
          {boot.chat && (
            <>
              <NavLink href="/search/" icon={Search}>
                Search
              </NavLink>
              <NavLink href="/chats/" icon={MessagesSquare}>
                All chats
              </NavLink>
              <NavLink href="/sessions/" icon={Link2}>
                Sessions
              </NavLink>
              {may("conversations:write") && (
                <NavLink href="/approvals/" icon={ShieldQuestion}>
                  Approvals
                </NavLink>
              )}
            </>
          )}
          <NavLink href="/archives/" icon={ArchiveIcon}>
            Archived conversations
          </NavLink>
        </div>
      )}
      <button type="button" class="skip button" onClick={skipTheList}>
        Skip the list
      </button>
      <div class="sidebar-list scrolls">
        {boot.chat && may("conversations:write") && <Projects />}
        {boot.chat && <ConversationList />}
      </div>
      <div class="sidebar-foot">
        {me.value.role !== "member" && (
          <NavLink href={inAdmin()} icon={ShieldCheck}>
            Admin and audit
          </NavLink>
        )}
        <NavLink href={settingsHome} within="/settings/" icon={Settings}>
          Settings
        </NavLink>
        <AccountMenu />
      </div>
    </nav>
  );
}
