import { ArchiveIcon } from "lucide-preact";
import type { Page } from "../api/client";
import type { Archive, Conversation } from "../api/types";
import { useFetched } from "../state/fetched";
import { Empty } from "../ui/states";

/** In place of a chat that is in its archive, or on its way there or back. */
export function Moved({ conversation: { id, status } }: { conversation: Conversation }) {
  const stored = status === "archived";
  const archive = useFetched<Page<Archive>>(stored ? `archives/?conversation=${id}` : null).value?.results[0];
  const state = stored ? "archived" : status === "archiving" ? "being archived" : "being restored";
  return (
    <Empty icon={ArchiveIcon} title={`This chat is ${state}`}>
      <p>All of it is kept.</p>
      <a class="button primary" href={archive ? `/archives/${archive.id}/` : "/archives/"}>
        {archive ? "Read or restore it" : "Archived conversations"}
      </a>
    </Empty>
  );
}
