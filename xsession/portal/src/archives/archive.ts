import { ApiError, api, asApiError } from "../api/client";
import type { Archive, Conversation } from "../api/types";
import { conversations } from "../state/conversations";
import { navigate, path } from "../state/router";
import { toast, toastError, toastProgress } from "../ui/toasts";

export const isMoving = ({ status }: Archive): boolean => status === "pending" || status === "restoring";

export const doing = ({ status }: Archive): string => (status === "pending" ? "Archiving…" : "Restoring…");

/** Shows a move's progress until it ends. The server finishes it even if this tab or the server is restarted. */
export async function followMove(started: Archive): Promise<Archive> {
  let archive = started;
  for (let pause = 100; isMoving(archive); pause = Math.min(1000, pause * 1.5)) {
    toastProgress(doing(archive), archive.progress);
    await new Promise((resume) => setTimeout(resume, pause));
    archive = await api.get<Archive>(`archives/${archive.id}/`).catch((error) => {
      if (asApiError(error).refused) throw error;
      return archive;
    });
  }
  void conversations.refresh();
  if (archive.error) throw new ApiError(409, archive.error.code, archive.error.message);
  return archive;
}

export async function archiveChat({ id }: Conversation): Promise<void> {
  try {
    const started = await api.post<Archive>(`conversations/${id}/archive/`);
    conversations.remove(id);
    if (path.value === `/c/${id}/`) navigate("/", { replace: true });
    await followMove(started);
    toast("Archived. It is under “Archived conversations”.");
  } catch (error) {
    toastError(error);
  }
}
