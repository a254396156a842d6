import { Tokenizer, type Tokens } from "marked";
import { DISPLAY, INLINE } from "./maths-syntax";

const unanchored = (pattern: RegExp) => pattern.source.slice(1);
const PIPES = /\\.|\|/g;
const PIPES_OUTSIDE_SPANS = new RegExp(
  `(\`+).+?\\1|${unanchored(DISPLAY)}|${unanchored(INLINE)}|${PIPES.source}`,
  "g",
);

function split(row: string, pipes: RegExp): string[] {
  const edges = [...row.matchAll(pipes)].filter(([found]) => found === "|").map(({ index }) => index);
  const cells = [-1, ...edges].map((edge, at) => row.slice(edge + 1, edges[at]));
  if (!cells[0]?.trim()) cells.shift();
  if (!cells.at(-1)?.trim()) cells.pop();
  return cells;
}

/** A pipe inside code or maths is part of its cell, unless the row only adds up with a border there. */
function cellsOf(row: string, columns: number): string[] {
  const [careful, plain] = [split(row, PIPES_OUTSIDE_SPANS), split(row, PIPES)];
  return plain.length === columns ? plain : careful;
}

/** Reads a table as GFM does, but drops nothing: what a row has too much stays in its last cell. */
export function readTable(this: Tokenizer, source: string): Tokens.Table | undefined {
  const [, head, rule] = /^(.+)\n([-:| \t]+)(?:\n|$)/.exec(source) ?? [];
  if (!head || !rule) return undefined;
  const columns = split(rule, PIPES).length;
  if (cellsOf(head, columns).length !== columns) return undefined;
  // Marked finds the table's end and its alignment, under a head that it cannot miscount.
  const blank = `|${" x |".repeat(columns)}`;
  const table = Tokenizer.prototype.table.call(this, blank + source.slice(head.length));
  if (!table) return undefined;
  const raw = head + table.raw.slice(blank.length);
  const read = (row: string, header: boolean): Tokens.TableCell[] => {
    const cells = cellsOf(row, columns);
    return table.align.map((align, at) => {
      const cell = cells.slice(at, at + 1 < columns ? at + 1 : undefined).join("|");
      const text = cell.trim().replaceAll("\\|", "|");
      return { text, tokens: this.lexer.inline(text), header, align };
    });
  };
  const rows = raw.split("\n").slice(2, 2 + table.rows.length);
  return { ...table, raw, header: read(head, true), rows: rows.map((row) => read(row, false)) };
}
