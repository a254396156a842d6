import type { TokenizerAndRendererExtension } from "marked";
import { boot } from "../api/boot";

const DISPLAY = /^(?:\$\$([^$]+?)\$\$|\\\[([\s\S]+?)\\\])/;
// As Pandoc reads dollars: "$5 and $10" is money.
const INLINE = /^(?:\\\((.+?)\\\)|\$(?![\s$])((?:\\.|[^$\\\n`])+?)(?<!\s)\$(?![\w$]))/;

export function mathsSyntax(escaped: (text: string) => string): TokenizerAndRendererExtension[] {
  const read = (type: string, source: string, shown: boolean) => {
    const found = (shown ? DISPLAY : INLINE).exec(source);
    return found ? { type, raw: found[0], text: found[1] ?? found[2], shown } : undefined;
  };
  const renderer: Extract<TokenizerAndRendererExtension, { renderer: unknown }>["renderer"] = (token) =>
    `<code class="maths${token.shown ? " shown" : ""}">${escaped(token.text.trim())}</code>`;
  return [
    {
      name: "formula",
      level: "block",
      // Only one that has its lines to itself, or the rest of a sentence would become a paragraph.
      tokenizer(source) {
        const token = read("formula", source, true);
        return token && /^ *(\n|$)/.test(source.slice(token.raw.length, token.raw.length + 20))
          ? token
          : undefined;
      },
      renderer,
    },
    {
      name: "maths",
      level: "inline",
      start: (source) => source.match(/\$|\\[[(]/)?.index,
      tokenizer: (source) => read("maths", source, true) ?? read("maths", source, false),
      renderer,
    },
  ];
}

let katex: typeof import("katex").default | undefined;
let loading: Promise<unknown> | undefined;

export function typeset(source: HTMLElement): void {
  if (!katex) {
    if (!loading) {
      document.head.append(
        Object.assign(document.createElement("link"), { rel: "stylesheet", href: boot.mathsStyles }),
      );
      loading = import("katex").then((loaded) => (katex = loaded.default));
    }
    return void loading.then(() => typeset(source));
  }
  const displayMode = source.classList.contains("shown");
  const formula = Object.assign(document.createElement("span"), { className: source.className, dir: "ltr" });
  try {
    katex.render(source.textContent, formula, { displayMode, strict: "ignore", maxSize: 20 });
    // A long formula scrolls, so the keyboard must be able to reach it.
    if (displayMode) formula.tabIndex = 0;
    source.replaceWith(formula);
  } catch {
    // What does not parse stays readable as its source.
  }
}
