import { useState } from "preact/hooks";

const FOLD_AFTER = 1500;

/** A pasted document is folded, so that it does not bury the conversation around it. */
export function LongText({ text, unfolded = false }: { text: string; unfolded?: boolean }) {
  const [chosen, setChosen] = useState<boolean>();
  const [long, whole] = [text.length > FOLD_AFTER, chosen ?? unfolded];
  return (
    <>
      <div class="plain" dir="auto">
        {long && !whole ? `${[...text.slice(0, FOLD_AFTER / 2)].slice(0, -1).join("")}…` : text}
      </div>
      {long && (
        <button type="button" class="link" aria-expanded={whole} onClick={() => setChosen(!whole)}>
          {whole ? "Show less" : "Show all"}
        </button>
      )}
    </>
  );
}
