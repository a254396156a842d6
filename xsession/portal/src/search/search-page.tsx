import { Search } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Hit, ProjectHit } from "../api/types";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { Pages } from "../state/pages";
import { day } from "../ui/format";
import { SearchBox, searched } from "../ui/search-box";
import { Empty, LoadFailure, Paged } from "../ui/states";
import { FileHitRow } from "./file-hit";
import { marked } from "./marked";

const SPEAKERS = { user: "You", assistant: "Answer", tool: "Tool result" };

function HitRow({ hit }: { hit: Hit }) {
  if (hit.file) return <FileHitRow hit={hit} file={hit.file} />;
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

/** A few at a time, so that the chats' hits below stay in sight. */
function ProjectHits({ from }: { from: Pages<ProjectHit> }) {
  useEffect(() => void from.load(), [from]);
  const [rows, error] = [from.rows.value, from.error.value];
  if (!rows?.length) return error && <LoadFailure error={error} retry={from.load} />;
  return (
    <section class="project-hits" aria-label="In projects' files">
      <h2 class="section-title">In projects' files</h2>
      <ul class="card">
        {rows.map((hit) => (
          <FileHitRow key={`${hit.file.id} ${hit.offset}`} hit={hit} file={hit.file} />
        ))}
      </ul>
      {error && <LoadFailure error={error} retry={from.loadMore} />}
      {from.next.value && (
        <button type="button" class="button quiet small load-more" onClick={from.loadMore}>
          Show more from projects
        </button>
      )}
      <h2 class="section-title">In your chats</h2>
    </section>
  );
}

function Results({ words, order }: { words: string; order: string }) {
  const hits = useMemo(
    () => new Pages<Hit>(`search/?page_size=30&order=${order}&q=${encodeURIComponent(words)}`),
    [words, order],
  );
  const inProjects = useMemo(
    () => new Pages<ProjectHit>(`search/projects/?page_size=5&q=${encodeURIComponent(words)}`),
    [words],
  );
  const elsewhere = !!inProjects.rows.value?.length;
  return (
    <>
      <ProjectHits from={inProjects} />
      <Paged from={hits}>
        {(rows) =>
          rows.length ? (
            <ul class="card" aria-label="Results">
              {rows.map((hit) => (
                <HitRow key={`${hit.conversation} ${hit.message} ${hit.file?.id} ${hit.offset}`} hit={hit} />
              ))}
            </ul>
          ) : (
            <Empty icon={Search} title={elsewhere ? "Nothing in your chats" : "Nothing found"}>
              <p>
                No title, message or attached file has all these words.{" "}
                <a href={`/archives/?inside&q=${encodeURIComponent(words)}`}>Search your archives too</a>.
              </p>
            </Empty>
          )
        }
      </Paged>
    </>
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
          <SearchBox label="Search your chats and files" />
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
              Finds titles, messages and pages of files that have all your words, in any of their forms. Put a
              phrase in "quotes".
            </p>
          )}
        </div>
      </div>
    </>
  );
}
