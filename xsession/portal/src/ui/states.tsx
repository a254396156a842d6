import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Listing } from "../state/listing";
import type { Pages } from "../state/pages";

const STEP = 50;
const NOTICE_ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

export function Notice(props: {
  tone?: keyof typeof NOTICE_ICONS;
  children: ComponentChildren;
  action?: ComponentChildren;
}) {
  const { tone = "info" } = props;
  const Icon = NOTICE_ICONS[tone];
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <Icon />
      <div class="notice-text">{props.children}</div>
      {props.action}
    </div>
  );
}

export function LoadFailure({ error, retry }: { error: Error; retry(): void }) {
  const action = (
    <button type="button" class="button small" onClick={retry}>
      Try again
    </button>
  );
  return (
    <Notice tone="error" action={action}>
      {error.message}
    </Notice>
  );
}

export function Skeleton() {
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <props.icon />
      </span>
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** Loads a listing, and draws its rows, its failure or the wait. */
export function Loaded<T>({
  from,
  children,
}: {
  from: Pick<Listing<T>, "rows" | "error" | "load">;
  children(rows: T[]): ComponentChildren;
}) {
  useEffect(() => void from.load(), [from]);
  const [rows, error] = [from.rows.value, from.error.value];
  return (
    <>
      {error && <LoadFailure error={error} retry={from.load} />}
      {rows ? children(rows) : !error && <Skeleton />}
    </>
  );
}

/** The same for a long collection, which goes on loading as it is scrolled, unless it is read `onRequest`. */
export function Paged<T>(props: {
  from: Pages<T>;
  /** For a list with something under it, which could otherwise never be reached. */
  onRequest?: boolean;
  children(rows: T[]): ComponentChildren;
}) {
  const { from } = props;
  const next = from.next.value;
  return (
    <>
      <Loaded from={from}>{props.children}</Loaded>
      {next &&
        (props.onRequest ? (
          <ShowMore show={from.loadMore} />
        ) : (
          <LoadMore key={next} load={from.loadMore}>
            Show more
          </LoadMore>
        ))}
    </>
  );
}

/** Draws a long list that is already here, some rows at a time. */
export function Gradually<T>(props: { rows: T[]; first?: number; children(rows: T[]): ComponentChildren }) {
  const { rows, children } = props;
  const [shown, setShown] = useState(props.first ?? STEP);
  return (
    <>
      {children(rows.slice(0, shown))}
      {rows.length > shown && <ShowMore show={() => setShown(shown + STEP)} />}
    </>
  );
}

const ShowMore = ({ show }: { show(): unknown }) => (
  <button type="button" class="button quiet small load-more" onClick={show}>
    Show more
  </button>
);

/** A button that presses itself when it scrolls into view. Give it a new `key` for each page. */
export function LoadMore({ load, children }: { load(): unknown; children: string }) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!button.current) return;
    const root = button.current.closest(".scrolls, dialog");
    const watcher = new IntersectionObserver(
      (seen) => seen.at(-1)?.isIntersecting && button.current?.click(),
      {
        root,
        rootMargin: "400px",
      },
    );
    watcher.observe(button.current);
    return () => watcher.disconnect();
  }, []);
  return (
    <button ref={button} type="button" class="button quiet small load-more" onClick={load}>
      {children}
    </button>
  );
}
