import { Box, Ellipsis, Pencil, Plus, Star, Trash2 } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api } from "../api/client";
import type { Profile } from "../api/types";
import { byName, embeddingProfiles, profiles } from "../state/profiles";
import { isAdmin, loadMe, mayAdd } from "../state/session";
import { confirmThen, openDialog } from "../ui/dialogs";
import { windowSize } from "../ui/format";
import { SharedTag } from "../ui/group-list";
import { Menu, MenuItem } from "../ui/menu";
import { Empty, Loaded } from "../ui/states";
import { toastError } from "../ui/toasts";
import { ConnectForm } from "./connect-form";
import { Heading, Row } from "./layout";
import { ProfileForm } from "./profile-form";
import { PROTOCOLS } from "./protocol-fields";

const reload = () => Promise.all([profiles.load(), embeddingProfiles.load(), loadMe()]);

function Actions({ profile }: { profile: Profile }) {
  const edit = () => openDialog("Edit model", <ProfileForm profile={profile} />, { wide: true });
  const makeDefault = () => api.patch("tenant/", { default_profile: profile.id }).then(reload, toastError);
  const remove = () =>
    confirmThen({
      title: `Remove ${profile.name}?`,
      text: "Its key is erased. Chats that use it keep their messages, and need another model to go on.",
      verb: "Remove",
      run: () => api.delete(`profiles/${profile.id}/`).then(reload),
    });
  return (
    <Menu label={`Actions for ${profile.name}`} trigger={<Ellipsis />}>
      <MenuItem icon={Pencil} onSelect={edit}>
        Edit
      </MenuItem>
      {isAdmin.value && profile.shared && profile.kind === "chat" && !profile.is_default && (
        <MenuItem icon={Star} onSelect={makeDefault}>
          Make the team default
        </MenuItem>
      )}
      <MenuItem icon={Trash2} danger onSelect={remove}>
        Remove
      </MenuItem>
    </Menu>
  );
}

function ModelRow({ profile }: { profile: Profile }) {
  const tags = (
    <>
      {profile.is_default && <span class="tag accent">Team default</span>}
      {!profile.is_default && <SharedTag row={profile} />}
      {profile.kind === "embedding" && <span class="tag">Embeddings</span>}
      {profile.blocked && <span class="tag">Blocked</span>}
    </>
  );
  const detail = [
    profile.model !== profile.name && profile.model,
    profile.base_url.split("/")[2],
    profile.protocol !== "chat" && PROTOCOLS[profile.protocol],
    profile.kind === "chat" && `${windowSize(profile.observed_window ?? profile.context_window)} window`,
    profile.has_api_key ? "key stored" : "no key",
    profile.suggested_protocol && `works better with ${PROTOCOLS[profile.suggested_protocol]}`,
    profile.blocked,
  ];
  return (
    <Row lead={<Box />} title={profile.name} tags={tags} detail={detail.filter(Boolean).join(" · ")}>
      {profile.editable && <Actions profile={profile} />}
    </Row>
  );
}

export function Models() {
  useEffect(() => void reload(), []);
  const embedding = byName(embeddingProfiles.rows.value ?? []);
  const add = (
    <button
      type="button"
      class="button primary"
      onClick={() => openDialog("Add models", <ConnectForm />, { wide: true })}
    >
      <Plus />
      Add models
    </button>
  );
  return (
    <>
      <Heading title="Models" action={mayAdd("personal_profiles") && add}>
        Your own models, and those shared with the team or your groups. A chat can switch between them at any
        turn.
      </Heading>
      <Loaded from={profiles}>
        {(rows) =>
          rows.length + embedding.length ? (
            <ul class="card">
              {[...byName(rows), ...embedding].map((profile) => (
                <ModelRow key={profile.id} profile={profile} />
              ))}
            </ul>
          ) : (
            <div class="card">
              <Empty icon={Box} title="No models yet">
                <p>Add one from a hosted provider or from a server of your own.</p>
              </Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
