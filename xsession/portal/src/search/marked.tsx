import type { ComponentChildren } from "preact";

/** A text with the spans in `matches` highlighted. */
export function marked({ snippet, matches }: { snippet: string; matches: number[][] }): ComponentChildren[] {
  // The server counts code points, and a JavaScript string does not.
  const letters = [...snippet];
  const part = (start?: number, end?: number) => letters.slice(start, end).join("");
  return [
    part(0, matches[0]?.[0]),
    ...matches.flatMap(([start, end], index) => [
      <mark key={start}>{part(start, end)}</mark>,
      part(end, matches[index + 1]?.[0]),
    ]),
  ];
}
