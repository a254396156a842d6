// Finds citations such as [1], [2, 5] and 【3】 in an answer's text.
const CITATION = /[[【]\^?\d{1,4}(?:\s*[,;，、–-]\s*\d{1,4})*[\]】]/g;

export interface Piece {
  text: string;
  /** Set if the text cites this source. */
  number?: number;
}

/** The same text in pieces. A number that names no source stays plain text. */
export function splitCitations(text: string, known: (number: number) => boolean): Piece[] {
  const pieces: Piece[] = [];
  let done = 0;
  for (const group of text.matchAll(CITATION)) {
    const numbers = [...group[0].matchAll(/\d+/g)];
    for (const digits of numbers) {
      const number = Number(digits[0]);
      if (digits[0].startsWith("0") || !known(number)) continue;
      // One number takes its brackets along, which makes it easier to hit.
      const [start, cited] =
        numbers.length === 1 ? [group.index, group[0]] : [group.index + digits.index, digits[0]];
      pieces.push({ text: text.slice(done, start) }, { text: cited, number });
      done = start + cited.length;
    }
  }
  return [...pieces, { text: text.slice(done) }].filter((piece) => piece.text);
}
