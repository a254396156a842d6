import type { TokenizerAndRendererExtension } from "marked";

export const DISPLAY = /^(?:\$\$([^$]+?)\$\$|\\\[([\s\S]+?)\\\])/;
// As Pandoc reads dollars: "$5 and $10" is money.
export const INLINE = /^(?:\\\((.+?)\\\)|\$(?![\s$])((?:\\.|[^$\\\n`])+?)(?<!\s)\$(?![\w$]))/;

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

const CODE_OR_FORMULA = new RegExp(
  [
    /(?<fence>`{3,}|~{3,})[\s\S]*?(?:\k<fence>|$)|`[^`\n]*`|\\\\/,
    // An opener that has its line to itself may be followed by blank lines, or still lack its closer.
    /(?<=(?:^|\n)[ \t>]*)(?:\$\$[ \t]*\n[^$`]+\$\$|\\\[[ \t]*\n(?:(?!\\\[)[^`])+?\\\])/,
    /\$\$(?:(?!\n\n)[^$`])+\$\$|\\\[(?:(?!\n\n|\\\[)[^`])+?\\\]/,
    /(?<=(?:^|\n)[ \t>]*)(?:\$\$|\\\[)[ \t]*\n(?:(?!\n\n|\\\[)[^$`])*\$?$/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);

/** Puts each display formula on one line, so that none of its lines is read as a heading's rule or a list. */
export function joinFormulaLines(text: string): string {
  return text.replace(CODE_OR_FORMULA, (found: string, _fence, at: number) => {
    if (!/^(\$\$|\\\[)/.test(found) || !found.includes("\n")) return found;
    const before = text.slice(text.lastIndexOf("\n", at) + 1, at);
    // Two lines that each end in "$$" are prices.
    if (/[^ \t>]/.test(before) && !/\n[ \t>]*(\$\$|\\\])$/.test(found)) return found;
    return found.replace(/^\s*>/.test(before) ? /\n[ \t]*>[ \t>]*/g : /\n/g, " ");
  });
}
