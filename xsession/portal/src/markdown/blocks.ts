import type { Token } from "marked";
import { joinFormulaLines } from "./maths-syntax";
import { lex } from "./syntax";

/** Splits a growing Markdown text into blocks, parsing only those that may have changed. */
export class BlockReader {
  /** The start of the text that more text can no longer change, and how many blocks it makes. */
  private settled = { text: "", blocks: 0 };

  /** The blocks from number `first` on. Those before it are as the earlier calls gave them. */
  read(source: string, final: boolean): { first: number; tokens: Token[] } {
    const text = joinFormulaLines(source.replace(/\r\n?/g, "\n"));
    if (final || !text.startsWith(this.settled.text)) this.settled = { text: "", blocks: 0 };
    const tokens = lex(text.slice(this.settled.text.length)).filter((token) => token.type !== "space");
    const first = this.settled.blocks;

    // The last block may yet join the one before it (a list's next item), so two stay open.
    let end = this.settled.text.length;
    for (const { raw } of tokens.slice(0, -2)) {
      const start = text.indexOf(raw, end);
      if (start < 0 || text.slice(end, start).trim()) break;
      end = start + raw.length;
      this.settled = { text: text.slice(0, end), blocks: this.settled.blocks + 1 };
    }
    return { first, tokens };
  }
}
