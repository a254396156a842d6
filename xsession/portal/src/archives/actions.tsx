import { ArchiveRestore, Download, Ellipsis, Trash2 } from "lucide-preact";
import { boot } from "../api/boot";
import { api, download } from "../api/client";
import type { Archive, Profile } from "../api/types";
import { titleOf } from "../state/conversations";
import { byName, preferredProfile, profileById, profiles } from "../state/profiles";
import { navigate, path } from "../state/router";
import { may } from "../state/session";
import { useAction } from "../ui/action";
import { closeDialog, confirmThen, DialogActions, openDialog } from "../ui/dialogs";
import { Field, Form, Submit, text } from "../ui/forms";
import { Menu, MenuItem } from "../ui/menu";
import { toast, toastError } from "../ui/toasts";
import { followMove } from "./archive";

interface Props {
  archive: Archive;
  /** It was restored or deleted. */
  gone(): unknown;
}

async function restore({ archive, gone }: Props, profile?: string): Promise<void> {
  const from = path.value;
  try {
    await followMove(await api.post<Archive>(`archives/${archive.id}/restore/`, { profile }));
  } catch (error) {
    return toastError(error);
  }
  toast("Restored.");
  if (path.value !== from) return;
  if (boot.chat) navigate(`/c/${archive.conversation}/`, { replace: from !== "/archives/" });
  else gone();
}

function OtherModel(props: Props & { choices: Profile[] }) {
  const submit = async (data: FormData) => {
    closeDialog();
    await restore(props, text(data, "profile"));
  };
  const action = useAction();
  return (
    <Form action={action} submit={submit}>
      <Field label="Go on with" name="profile" hint="The model that this chat used is no longer here.">
        {(control) => (
          <select {...control}>
            {byName(props.choices).map(({ id, name }) => (
              <option key={id} value={id} selected={id === preferredProfile()?.id}>
                {name}
              </option>
            ))}
          </select>
        )}
      </Field>
      <DialogActions>
        <Submit action={action}>Restore</Submit>
      </DialogActions>
    </Form>
  );
}

export function ArchiveActions(props: Props) {
  const { archive, gone } = props;
  const action = useAction();
  const start = async () => {
    await profiles.load();
    const choices = profiles.rows.value ?? [];
    if (profileById(archive.profile) || !choices.length) await restore(props);
    else openDialog("Choose another model", <OtherModel {...props} choices={choices} />);
  };
  const remove = () =>
    confirmThen({
      title: "Delete this archive for good?",
      text: (
        <>
          This is the only copy of “<bdi>{titleOf(archive)}</bdi>”. It cannot be brought back.
        </>
      ),
      verb: "Delete for good",
      run: () => api.delete(`archives/${archive.id}/`).then(gone),
    });
  const writer = may("conversations:write");
  return (
    <>
      {writer && (
        <button type="button" class="button small" aria-busy={action.busy} onClick={() => action.run(start)}>
          <ArchiveRestore />
          Restore
        </button>
      )}
      <Menu label={`Actions for ${titleOf(archive)}`} trigger={<Ellipsis />}>
        <MenuItem icon={Download} onSelect={() => download(`archives/${archive.id}/download/`)}>
          Download
        </MenuItem>
        {writer && (
          <MenuItem icon={Trash2} danger onSelect={remove}>
            Delete for good
          </MenuItem>
        )}
      </Menu>
    </>
  );
}
