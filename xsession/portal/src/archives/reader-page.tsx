import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { boot } from "../api/boot";
import type { Archive, Message } from "../api/types";
import { grouped, hasSeveralAuthors } from "../chat/grouping";
import { MessageView } from "../chat/message";
import { useAnchor, useFollow } from "../chat/scroll";
import { TopBar } from "../shell/top-bar";
import { titleOf } from "../state/conversations";
import { useFetched } from "../state/fetched";
import { Pages } from "../state/pages";
import { navigate, query } from "../state/router";
import { me } from "../state/session";
import { day } from "../ui/format";
import { LoadFailure, LoadMore, Notice, Skeleton } from "../ui/states";
import { ArchiveActions } from "./actions";

/** With `seq`, it opens at that message, which is where an answer's source leads. */
function Messages({ id, seq }: { id: string; seq: number }) {
  const from = seq ? `&cursor=${seq + 20}` : "";
  const pages = useMemo(() => new Pages<Message>(`archives/${id}/messages/?page_size=40${from}`), [id]);
  useEffect(() => void pages.load(), [pages]);
  const [rows, next, error] = [pages.rows.value?.toReversed(), pages.next.value, pages.error.value];
  const { viewport, reveal } = useFollow();
  const signed = hasSeveralAuthors(rows ?? []);
  const sought = rows?.find((row) => row.seq === seq)?.id;
  useLayoutEffect(() => {
    const target = sought && document.getElementById(`m-${sought}`);
    if (target) reveal(target);
  }, [sought]);
  useAnchor(viewport, rows?.[0]?.id);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={viewport} class="transcript scrolls" aria-label="Messages" tabIndex={0}>
      <div class="column">
        {error ? <LoadFailure error={error} retry={pages.load} /> : !rows && <Skeleton />}
        {next && (
          <LoadMore key={next} load={pages.loadMore}>
            Show earlier messages
          </LoadMore>
        )}
        {grouped(rows ?? [], (row) => row).map(({ row, ...more }) => (
          <MessageView key={row.id} message={row} {...more} signed={signed} sought={row.id === sought} />
        ))}
        {sought && (
          <a class="button" href={`/archives/${id}/`}>
            Go to the end
          </a>
        )}
      </div>
    </section>
  );
}

/** An archive, read from its file without restoring it. */
export function ArchiveReader({ id }: { id: string }) {
  const { value: archive, error, retry } = useFetched<Archive>(`archives/${id}/`);
  const seq = Number(query.value.get("seq")) || 0;
  const elsewhere = archive && archive.status !== "stored" && `/c/${archive.conversation}/`;
  useEffect(() => {
    if (elsewhere) navigate(boot.chat ? elsewhere : "/archives/", { replace: true });
  }, [elsewhere]);
  if (!archive || elsewhere) {
    return (
      <>
        <TopBar title="Archive" quiet />
        {error ? <LoadFailure error={error} retry={retry} /> : <Skeleton />}
      </>
    );
  }
  const mine = archive.owner === me.value.id;
  return (
    <>
      <TopBar title={titleOf(archive)} />
      <Messages key={seq} id={id} seq={seq} />
      <div class="composer-area">
        <Notice
          action={
            mine && (
              <ArchiveActions archive={archive} gone={() => navigate("/archives/", { replace: true })} />
            )
          }
        >
          Archived on {day(archive.created_at)}.{" "}
          {mine ? "Restore it to go on." : "Only its owner can restore it."}
        </Notice>
      </div>
    </>
  );
}
