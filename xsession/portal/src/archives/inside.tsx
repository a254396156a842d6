import { useEffect, useState } from "preact/hooks";
import { type ApiError, api, asApiError } from "../api/client";
import type { ArchiveMatch, ArchiveSearch } from "../api/types";
import { marked } from "../search/marked";
import { titleOf } from "../state/conversations";
import { day, plural } from "../ui/format";
import { LoadFailure } from "../ui/states";

const AT_A_TIME = 30;
const PLACES: Record<string, string> = {
  conversation: "Title or instructions",
  summary: "Summary",
  rule: "Rule",
  tool_call: "Tool call",
};

function MatchRow({ match }: { match: ArchiveMatch }) {
  const place = match.kind === "attachment" ? match.name : PLACES[match.kind];
  return (
    <li class="row">
      <a
        class="row-text row-link"
        href={`/archives/${match.archive}/${match.seq && match.on_path ? `?seq=${match.seq}` : ""}`}
      >
        <div class="row-title">
          <bdi>{titleOf(match)}</bdi>
          {!match.on_path && <span class="tag">Another version</span>}
          <span class="hint aside">
            {place && <bdi>{place} · </bdi>}
            {day(match.created_at)}
          </span>
        </div>
        {match.error ? (
          <div class="field-error">Not searched. {match.error}</div>
        ) : (
          <p class="snippet" dir="auto">
            {marked(match)}
          </p>
        )}
      </a>
    </li>
  );
}

/** Searches inside the archives. The server reads some with each request, so it asks until it has enough. */
export function InsideArchives({ words }: { words: string }) {
  const first = `archives/search/?page_size=${AT_A_TIME}&q=${encodeURIComponent(words)}`;
  const [found, setFound] = useState<ArchiveSearch>({ results: [], next: first, searched: 0, remaining: 0 });
  const [wanted, setWanted] = useState(AT_A_TIME);
  const [error, setError] = useState<ApiError | null>(null);
  const { results, next, searched, remaining } = found;
  const searching = !!next && !error && results.length < wanted;
  useEffect(() => {
    if (!next || !searching) return;
    let current = true;
    api.get<ArchiveSearch>(next).then(
      (page) =>
        current &&
        setFound({ ...page, results: [...results, ...page.results], searched: searched + page.searched }),
      (failure) => current && setError(asApiError(failure)),
    );
    return () => {
      current = false;
    };
  }, [next, searching]);
  const progress = remaining ? `${searched.toLocaleString()} of ` : "";
  return (
    <section aria-label="Inside your archives">
      <p class="hint search-order" role="status">
        {searching && !searched
          ? "Searching inside your archives…"
          : `Searched inside ${progress}${plural(searched + remaining, "archive")}${searching ? "…" : "."}`}
        {!next && !results.length && " No message or file has all these words."}
      </p>
      {results.length > 0 && (
        <ul class="card" aria-label="Results">
          {results.map((match) => (
            <MatchRow key={match.archive} match={match} />
          ))}
        </ul>
      )}
      {error && <LoadFailure error={error} retry={() => setError(null)} />}
      {next && !searching && !error && (
        <button
          type="button"
          class="button quiet small load-more"
          onClick={() => setWanted(results.length + AT_A_TIME)}
        >
          Search older archives
        </button>
      )}
    </section>
  );
}
