import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Pages } from "../state/pages";
import { Paged } from "./states";

const PAUSE = 200;
/** A list of no more than this needs no search field. */
const FEW = 8;

/** A collection, a page at a time, under a field that searches it. `reload` reads it again. */
export function SearchedList<T>(props: {
  /** Ends in `?` or `&`. */
  path: string;
  label: string;
  noMatch: string;
  /** What to show when it has no rows at all. */
  empty?: ComponentChildren;
  /** It is read again when this changes. */
  version?: unknown;
  children(rows: T[], reload: () => Promise<void>): ComponentChildren;
}) {
  const [typed, setTyped] = useState<string>();
  const [words, setWords] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setWords(typed?.trim() ?? ""), PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);
  const pages = useMemo(
    () => new Pages<T>(`${props.path}q=${encodeURIComponent(words)}`),
    [props.path, words],
  );
  useEffect(() => void (props.version && pages.load()), [props.version]);
  const nothing = words ? (
    <p class="hint" role="status">
      {props.noMatch}
    </p>
  ) : (
    props.empty
  );
  return (
    <>
      {(typed !== undefined || (pages.rows.value?.length ?? 0) > FEW) && (
        <div class="field member-search">
          <input
            type="search"
            dir="auto"
            aria-label={props.label}
            placeholder={props.label}
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
        </div>
      )}
      <Paged from={pages} onRequest>
        {(rows) => (rows.length ? props.children(rows, pages.load) : nothing)}
      </Paged>
    </>
  );
}
