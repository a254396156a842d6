// Opens a file's text at one place: the passage that an answer cites, or the words that a search found.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client";
import type { FileText } from "../api/types";
import { marked } from "../search/marked";
import { useAction } from "../ui/action";
import { openDialog } from "../ui/dialogs";
import { LoadFailure, Skeleton } from "../ui/states";
import { showFileText } from "./file-text";

// Characters that are shown around the place.
const AROUND = 1500;

export interface FilePlace {
  file: string;
  name: string;
  /** One of these two has the file. */
  project?: string;
  conversation?: string;
  place?: string;
  /** The start and end of each part to mark, in code points of the file's text. */
  marks: number[][];
}

const urlOf = ({ project, conversation, file }: FilePlace) =>
  project ? `projects/${project}/files/${file}/` : `conversations/${conversation}/attachments/${file}/`;

export const placeName = ({ name, place }: { name: string; place?: string }) =>
  place ? `${name} · ${place}` : name;

function Passage({ at }: { at: FilePlace }) {
  const start = Math.max((at.marks[0]?.[0] ?? 0) - AROUND, 0);
  const length = (at.marks.at(-1)?.[1] ?? 0) + AROUND - start;
  const [letters, setLetters] = useState<string[]>();
  const shown = useRef<HTMLElement>(null);
  const action = useAction();
  const load = () =>
    action.run(async () =>
      setLetters([...(await api.get<FileText>(`${urlOf(at)}text/?offset=${start}`)).text]),
    );
  useEffect(() => void load(), []);
  useLayoutEffect(() => {
    const [frame, mark] = [shown.current, shown.current?.querySelector("mark")];
    if (frame && mark) frame.scrollTop = mark.offsetTop - frame.clientHeight / 4;
  }, [letters]);
  if (!letters) return action.error ? <LoadFailure error={action.error} retry={load} /> : <Skeleton />;
  const marks = at.marks.map((span) => span.map((offset) => offset - start));
  return (
    <div class="form">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section ref={shown} class="plain file-passage" dir="auto" aria-label="The file's text" tabIndex={0}>
        {start > 0 && "…"}
        {marked({ snippet: letters.slice(0, length).join(""), matches: marks })}
        {letters.length > length && "…"}
      </section>
      <div class="actions">
        <button type="button" class="button" onClick={() => showFileText(at.name, urlOf(at))}>
          Read from the start
        </button>
      </div>
    </div>
  );
}

export const showPassage = (at: FilePlace) => openDialog(placeName(at), <Passage at={at} />, { wide: true });
