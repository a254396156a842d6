import {
  ArchiveIcon,
  Download,
  FolderInput,
  Link2,
  Pencil,
  Pin,
  PinOff,
  Trash2,
  UserRoundCheck,
  Users,
} from "lucide-preact";
import { api, download } from "../api/client";
import type { Conversation } from "../api/types";
import { archiveChat } from "../archives/archive";
import { askToMove } from "../library/bulk";
import { askToGive } from "../library/offer";
import { askToShare } from "../library/share";
import { askForSession } from "../sessions/attach";
import { conversations, titleOf } from "../state/conversations";
import { navigate, path } from "../state/router";
import { remembered } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Field, Form, FormError, Submit, text } from "../ui/forms";
import { MenuItem } from "../ui/menu";
import { toastError } from "../ui/toasts";

const DOWNLOADS = [
  ["Export as Markdown", "export/?format=markdown"],
  ["Export as JSON", "export/?format=json"],
  ["Download the journal", "journal/"],
];

function RenameForm({ conversation }: { conversation: Conversation }) {
  const action = useAction();
  const submit = async (data: FormData) => {
    conversations.put(await api.patch(`conversations/${conversation.id}/`, { title: text(data, "title") }));
    closeDialog();
  };
  return (
    <Form action={action} submit={submit}>
      <Field label="Title" name="title" error={action.error}>
        {(control) => (
          <input
            {...control}
            required
            dir="auto"
            defaultValue={conversation.title}
            onFocus={(event) => event.currentTarget.select()}
          />
        )}
      </Field>
      <FormError error={action.error} shown={["title"]} />
      <DialogActions>
        <Submit action={action}>Rename</Submit>
      </DialogActions>
    </Form>
  );
}

function askToDelete(conversation: Conversation): void {
  confirmThen({
    title: "Delete this chat?",
    text: (
      <>
        “<bdi>{titleOf(conversation)}</bdi>” and all its messages will be deleted. This cannot be undone.
      </>
    ),
    verb: "Delete",
    async run() {
      await api.delete(`conversations/${conversation.id}/`);
      conversations.remove(conversation.id);
      remembered.set(`draft:${conversation.id}`, "");
      if (path.value === `/c/${conversation.id}/`) navigate("/", { replace: true });
    },
  });
}

/** What can be done to a conversation, from the list and from its own page alike. */
export function ConversationActions({ conversation }: { conversation: Conversation }) {
  const url = `conversations/${conversation.id}/`;
  const togglePin = () =>
    api
      .patch<Conversation>(url, { pinned: !conversation.pinned })
      .then((row) => conversations.put(row), toastError);
  return (
    <>
      <MenuItem
        icon={Pencil}
        onSelect={() => openDialog("Rename chat", <RenameForm conversation={conversation} />)}
      >
        Rename
      </MenuItem>
      <MenuItem icon={conversation.pinned ? PinOff : Pin} onSelect={togglePin}>
        {conversation.pinned ? "Unpin chat" : "Pin chat"}
      </MenuItem>
      <MenuItem
        icon={FolderInput}
        onSelect={() => askToMove({ ids: [conversation.id], from: conversation.project })}
      >
        Move to a project
      </MenuItem>
      <MenuItem icon={Users} onSelect={() => askToShare(conversation)}>
        Share
      </MenuItem>
      <MenuItem icon={UserRoundCheck} onSelect={() => askToGive(conversation)}>
        Give away
      </MenuItem>
      <MenuItem icon={Link2} onSelect={() => askForSession(conversation)}>
        Logical session
      </MenuItem>
      <hr />
      {DOWNLOADS.map(([label, route]) => (
        <MenuItem key={route} icon={Download} onSelect={() => download(url + route)}>
          {label}
        </MenuItem>
      ))}
      <hr />
      <MenuItem icon={ArchiveIcon} onSelect={() => archiveChat(conversation)}>
        Archive
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={() => askToDelete(conversation)}>
        Delete
      </MenuItem>
    </>
  );
}
