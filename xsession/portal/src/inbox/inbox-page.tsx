import { useSignalEffect } from "@preact/signals";
import {
  Check,
  Gauge,
  Gift,
  Inbox,
  ListChecks,
  type LucideIcon,
  Share2,
  Trash2,
  TriangleAlert,
  Webhook,
  Wrench,
} from "lucide-preact";
import { boot, inAdmin } from "../api/boot";
import { api } from "../api/client";
import type { Notification } from "../api/types";
import { Heading } from "../settings/layout";
import { TopBar } from "../shell/top-bar";
import { Pages } from "../state/pages";
import { moment } from "../ui/format";
import { IconButton } from "../ui/icon-button";
import { Empty, Paged } from "../ui/states";
import { toastError } from "../ui/toasts";
import { chooseMail } from "./mail-choices";
import { changes, unread } from "./unread";

const notifications = new Pages<Notification>("notifications/");

const ICONS: Record<Notification["kind"], LucideIcon> = {
  "tool_call.waiting": Wrench,
  "share.created": Share2,
  "conversation.offered": Gift,
  "offboarding.handed_over": Gift,
  "offboarding.requested": ListChecks,
  "deletion.requested": Trash2,
  "deletion.decided": Trash2,
  "review.queued": ListChecks,
  "quota.low": Gauge,
  "job.failed": TriangleAlert,
  "webhook.failing": Webhook,
};

function NotificationRow({ notification }: { notification: Notification }) {
  const { id, kind, text, read, created_at } = notification;
  const path = notification.path?.startsWith("/admin/") ? inAdmin(notification.path) : notification.path;
  const Icon = ICONS[kind];
  const markRead = () => api.patch(`notifications/${id}/`, { read: true });
  const open = (event: MouseEvent) => {
    if (read) return;
    const marked = markRead().catch(() => {});
    if (!path?.startsWith("/admin/") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    // Leaving the portal would cancel the request.
    event.preventDefault();
    void marked.then(() => location.assign(path));
  };
  return (
    <li class={read ? "row notification" : "row notification unread"}>
      <span class="avatar" aria-hidden="true">
        <Icon />
      </span>
      {path ? (
        <a class="row-text row-link" href={path} onClick={open}>
          <Words text={text} time={created_at} read={read} />
        </a>
      ) : (
        <div class="row-text">
          <Words text={text} time={created_at} read={read} />
        </div>
      )}
      {!read && <IconButton label="Mark as read" icon={Check} onClick={markRead} />}
    </li>
  );
}

function Words({ text, time, read }: { text: string; time: string; read: boolean }) {
  return (
    <>
      <div class="row-title">{text}</div>
      <div class="hint">
        {!read && <span class="tag">New</span>} {moment(time)}
      </div>
    </>
  );
}

export function InboxPage() {
  useSignalEffect(() => void (changes.value && notifications.rows.peek() && notifications.load()));
  const readAll = () =>
    api.post("notifications/read/", { through: notifications.rows.value?.[0]?.created_at }).catch(toastError);
  const actions = (
    <div class="actions">
      {boot.mail && (
        <button type="button" class="button" onClick={chooseMail}>
          Choose mail
        </button>
      )}
      {unread.value > 0 && (
        <button type="button" class="button" onClick={readAll}>
          Mark all as read
        </button>
      )}
    </div>
  );
  return (
    <>
      <TopBar title="Inbox" />
      <div class="page scrolls">
        <div class="column">
          <Heading title="Notifications" action={actions}>
            Each is kept for 90 days.
          </Heading>
          <Paged from={notifications}>
            {(rows) =>
              rows.length ? (
                <ul class="card" aria-label="Notifications">
                  {rows.map((row) => (
                    <NotificationRow key={row.id} notification={row} />
                  ))}
                </ul>
              ) : (
                <div class="card">
                  <Empty icon={Inbox} title="Nothing waits for you">
                    <p>A call to approve, a new share or a quota near its end shows here.</p>
                  </Empty>
                </div>
              )
            }
          </Paged>
        </div>
      </div>
    </>
  );
}
