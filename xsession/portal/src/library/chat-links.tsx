import type { ComponentChildren } from "preact";
import type { Conversation } from "../api/types";
import { titleOf } from "../state/conversations";
import type { Pages } from "../state/pages";
import { day } from "../ui/format";
import { Paged } from "../ui/states";

export function ChatLinks(props: {
  from: Pages<Conversation>;
  none: string;
  lead?(chat: Conversation): ComponentChildren;
  detail?(chat: Conversation): string | undefined;
}) {
  return (
    <Paged from={props.from}>
      {(rows) =>
        rows.length ? (
          <ul class="card" aria-label="Chats">
            {rows.map((chat) => (
              <li key={chat.id} class="row">
                {props.lead?.(chat)}
                <a class="row-text row-link" href={`/c/${chat.id}/`}>
                  <div class="row-title">
                    <bdi>{titleOf(chat)}</bdi>
                  </div>
                  <div class="hint">
                    {[day(chat.updated_at), props.detail?.(chat)].filter(Boolean).join(" · ")}
                  </div>
                </a>
              </li>
            ))}
          </ul>
        ) : (
          <p class="hint">{props.none}</p>
        )
      }
    </Paged>
  );
}
