import { Search } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Hit } from "../api/types";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { Pages } from "../state/pages";
import { day } from "../ui/format";
import { SearchBox, searched } from "../ui/search-box";
import { Empty, Paged } from "../ui/states";

const SPEAKERS = { user: "You", assistant: "Answer", tool: "Tool result" };

function marked({ snippet, matches }: Hit): ComponentChildren[] {
  // The server counts code points, and a JavaScript string does not.
  const letters = [...snippet];
  const part = (start: number, end?: number) => letters.slice(start, end).join("");
  return [
    part(0, matches[0]?.[0]),
    ...matches.flatMap(([start, end], index) => [
      <mark key={start}>{part(start, end)}</mark>,
      part(end, matches[index + 1]?.[0]),
    ]),
  ];
}

function HitRow({ hit }: { hit: Hit }) {
  return (
    <li class="row">
      <a
        class="row-text row-link"
        href={`/c/${hit.conversation}/${hit.message ? `?message=${hit.message}` : ""}`}
      >
        <div class="row-title">
          <bdi>{hit.message ? titleOf(hit) : marked(hit)}</bdi>
          {!hit.on_path && <span class="tag">Another version</span>}
          <span class="hint aside">
            {hit.role && `${SPEAKERS[hit.role]} · `}
            {day(hit.created_at)}
          </span>
        </div>
        {hit.message && (
          <p class="snippet" dir="auto">
            {hit.offset > 0 && "…"}
            {marked(hit)}
          </p>
        )}
      </a>
    </li>
  );
}

function Results({ words, order }: { words: string; order: string }) {
  const hits = useMemo(
    () => new Pages<Hit>(`search/?page_size=30&order=${order}&q=${encodeURIComponent(words)}`),
    [words, order],
  );
  return (
    <Paged from={hits}>
      {(rows) =>
        rows.length ? (
          <ul class="card" aria-label="Results">
            {rows.map((hit) => (
              <HitRow key={`${hit.conversation} ${hit.message} ${hit.offset}`} hit={hit} />
            ))}
          </ul>
        ) : (
          <Empty icon={Search} title="Nothing found">
            <p>
              No title or message has all these words.{" "}
              <a href={`/archives/?q=${encodeURIComponent(words)}`}>
                Search the titles of archived conversations
              </a>
              .
            </p>
          </Empty>
        )
      }
    </Paged>
  );
}

export function SearchPage() {
  const words = searched.value;
  const [order, setOrder] = useState("best");
  return (
    <>
      <TopBar title="Search" />
      <div class="page scrolls">
        <div class="column">
          <SearchBox label="Search your chats" />
          {words ? (
            <>
              <p class="hint search-order">
                {order === "best" ? "Best matches first. " : "Newest first. "}
                <button
                  type="button"
                  class="link"
                  onClick={() => setOrder(order === "best" ? "newest" : "best")}
                >
                  {order === "best" ? "Show newest first" : "Show best first"}
                </button>
              </p>
              <Results key={order} words={words} order={order} />
            </>
          ) : (
            <p class="hint centred">
              Finds titles and messages that have all your words, in any of their forms. Put a phrase in
              "quotes".
            </p>
          )}
        </div>
      </div>
    </>
  );
}
