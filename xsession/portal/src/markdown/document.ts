import { element, lex, renderBlock } from "./render";

/** Draws a growing Markdown text, parsing and replacing only its last blocks. */
export class MarkdownDocument {
  private blocks: { raw: string; node: HTMLElement }[] = [];
  /** The start of the text that more text can no longer change, and how many blocks it makes. */
  private settled = { text: "", blocks: 0 };

  constructor(private readonly root: HTMLElement) {}

  update(source: string, final: boolean): void {
    const text = source.replace(/\r\n?/g, "\n");
    if (final || !text.startsWith(this.settled.text)) this.settled = { text: "", blocks: 0 };
    try {
      this.draw(text, final);
      // Not while it streams: half a diagram does not parse.
      for (const frame of final ? this.root.querySelectorAll<HTMLElement>(".undrawn") : []) {
        frame.classList.remove("undrawn");
        void import("./diagrams").then(({ drawDiagram }) => drawDiagram(frame));
      }
    } catch {
      // Nesting deep enough to exhaust the parser's stack is still readable as plain text.
      this.blocks = [{ raw: "", node: element("div", "plain", text) }];
      this.settled = { text: "", blocks: 0 };
      this.root.replaceChildren(...this.blocks.map((block) => block.node));
    }
  }

  private draw(text: string, final: boolean): void {
    const tokens = lex(text.slice(this.settled.text.length)).filter((token) => token.type !== "space");
    // A link defined at the end changes blocks that were drawn before it arrived.
    const stale = final && tokens.some((token) => token.type === "def");
    const first = this.settled.blocks;
    tokens.forEach((token, index) => {
      const old = this.blocks[first + index];
      if (old?.raw === token.raw && !stale) return;
      const node = renderBlock(token);
      if (old) old.node.replaceWith(node);
      else this.root.append(node);
      this.blocks[first + index] = { raw: token.raw, node };
    });
    for (const surplus of this.blocks.splice(first + tokens.length)) surplus.node.remove();

    // The last block may yet join the one before it (a list's next item), so two stay open.
    let end = this.settled.text.length;
    for (const { raw } of tokens.slice(0, -2)) {
      const start = text.indexOf(raw, end);
      if (start < 0 || text.slice(end, start).trim()) break;
      end = start + raw.length;
      this.settled = { text: text.slice(0, end), blocks: this.settled.blocks + 1 };
    }
  }
}
