import { ArchiveIcon } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Archive } from "../api/types";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { Pages } from "../state/pages";
import { navigate, query } from "../state/router";
import { bytes, day, plural } from "../ui/format";
import { SearchBox, searched } from "../ui/search-box";
import { Empty, Paged } from "../ui/states";
import { ArchiveActions } from "./actions";
import { doing, isMoving } from "./archive";
import { InsideArchives } from "./inside";

function ArchiveRow({ archive, reload }: { archive: Archive; reload(): unknown }) {
  const title = (
    <div class="row-title">
      <bdi>{titleOf(archive)}</bdi>
    </div>
  );
  if (isMoving(archive)) {
    return (
      <li class="row">
        <div class="row-text">
          {title}
          <div class="hint">{doing(archive)}</div>
        </div>
        <progress value={archive.progress} aria-label={doing(archive)} />
      </li>
    );
  }
  return (
    <li class="row">
      <a class="row-text row-link" href={`/archives/${archive.id}/`}>
        {title}
        <div class="hint">
          {day(archive.created_at)} · {plural(archive.message_count, "message")} · {bytes(archive.size)}
          {archive.session_id && <bdi> · {archive.session_id}</bdi>}
          {archive.reason && <bdi> · {archive.reason}</bdi>}
        </div>
        {archive.error && <div class="field-error">{archive.error.message}</div>}
      </a>
      <ArchiveActions archive={archive} gone={reload} />
    </li>
  );
}

export function ArchivesPage() {
  const words = searched.value;
  const archives = useMemo(
    () => new Pages<Archive>(words ? `archives/?title=${encodeURIComponent(words)}` : "archives/"),
    [words],
  );
  const inside = !!words && query.value.has("inside");
  const shown = archives.rows.value;
  useEffect(() => {
    if (!shown?.some(isMoving)) return;
    const timer = setInterval(archives.load, 1000);
    return () => clearInterval(timer);
  }, [shown]);
  const empty = (
    <Empty icon={ArchiveIcon} title={words ? "No title has these words" : "Nothing is archived"}>
      <p>Archiving takes a chat out of your list and stores all of it, ready to read or to bring back.</p>
    </Empty>
  );
  return (
    <>
      <TopBar title="Archived conversations" />
      <div class="page scrolls">
        <div class="column">
          <SearchBox label="Search your archives" />
          {words && !inside && (
            <p class="hint search-order">
              These are matched by title.{" "}
              <button
                type="button"
                class="link"
                onClick={() => navigate(`/archives/?inside&q=${encodeURIComponent(words)}`)}
              >
                Search their messages and files
              </button>
            </p>
          )}
          {inside ? (
            <InsideArchives key={words} words={words} />
          ) : (
            <Paged from={archives}>
              {(rows) =>
                rows.length ? (
                  <ul class="card" aria-label="Archives">
                    {rows.map((archive) => (
                      <ArchiveRow key={archive.id} archive={archive} reload={archives.load} />
                    ))}
                  </ul>
                ) : (
                  empty
                )
              }
            </Paged>
          )}
        </div>
      </div>
    </>
  );
}
