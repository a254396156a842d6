import { BlockReader } from "./blocks";
import { element, renderBlock } from "./render";

/** Draws a growing Markdown text, parsing and replacing only its last blocks. */
export class MarkdownDocument {
  private blocks: { raw: string; node: HTMLElement }[] = [];
  private reader = new BlockReader();

  constructor(private readonly root: HTMLElement) {}

  update(text: string, final: boolean): void {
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
      this.reader = new BlockReader();
      this.root.replaceChildren(...this.blocks.map((block) => block.node));
    }
  }

  private draw(text: string, final: boolean): void {
    const { first, tokens } = this.reader.read(text, final);
    // A link defined at the end changes blocks that were drawn before it arrived.
    const stale = final && tokens.some((token) => token.type === "def");
    tokens.forEach((token, index) => {
      const old = this.blocks[first + index];
      if (old?.raw === token.raw && !stale) return;
      const node = renderBlock(token);
      if (old) old.node.replaceWith(node);
      else this.root.append(node);
      this.blocks[first + index] = { raw: token.raw, node };
    });
    for (const surplus of this.blocks.splice(first + tokens.length)) surplus.node.remove();
  }
}
