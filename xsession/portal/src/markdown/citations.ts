import { splitCitations } from "./citation-syntax";
import { element } from "./render";

export interface Citation {
  label: string;
  open(): void;
}
/** By the source's number. */
export type Citations = Map<number, Citation>;

/** Makes each citation in a drawn answer a button, and returns what undoes that. Code and links stay as they are. */
export function linkCitations(root: HTMLElement, citations: Citations): () => void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts: Text[] = [];
  while (walker.nextNode()) texts.push(walker.currentNode as Text);
  const buttons: HTMLElement[] = [];
  for (const node of texts) {
    const pieces = splitCitations(node.data, (number) => citations.has(number));
    if (
      !pieces.some((piece) => piece.number) ||
      node.parentElement?.closest("a, code, .code-frame, .maths")
    ) {
      continue;
    }
    node.replaceWith(
      ...pieces.map(({ text, number }) => {
        const citation = citations.get(number ?? 0);
        if (!citation) return text;
        const button = Object.assign(element("button", "citation", text), {
          type: "button",
          title: citation.label,
          ariaLabel: `Source ${number}: ${citation.label}`,
          onclick: citation.open,
        });
        buttons.push(button);
        return button;
      }),
    );
  }
  return () => {
    for (const button of buttons) button.replaceWith(button.textContent);
    root.normalize();
  };
}
