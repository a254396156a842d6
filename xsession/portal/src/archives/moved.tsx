import { ArchiveIcon } from "lucide-preact";
import type { Page } from "../api/client";
import type { Archive, Conversation } from "../api/types";
import { useFetched } from "../state/fetched";
import { me } from "../state/session";
import { Empty } from "../ui/states";

/** In place of a chat that is in its archive, or on its way there or back. */
export function Moved({ conversation: { id, status, owner } }: { conversation: Conversation }) {
  const stored = status === "archived";
  const archive = useFetched<Page<Archive>>(stored ? `archives/?conversation=${id}` : null).value?.results[0];
  const state = stored ? "archived" : status === "archiving" ? "being archived" : "being restored";
  return (
    <Empty icon={ArchiveIcon} title={`This chat is ${state}`}>
      <p>All of it is kept.</p>
      <a class="button primary" href={archive ? `/archives/${archive.id}/` : "/archives/"}>
        {archive ? (owner === me.value.id ? "Read or restore it" : "Read it") : "Archived conversations"}
      </a>
    </Empty>
  );
}
