// Markdown to HTML. Where the standard would drop or change what a model wrote, the text wins.
import { Marked, type Token, type Tokenizer, type TokenizerExtension } from "marked";
import { mathsSyntax } from "./maths-syntax";
import { readTable } from "./tables";

export const FOLLOWABLE = /^(?:https?:\/\/|mailto:)/i;

const escaped = (text: string) => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Keeps the signs of `2*3*4`, `x**2` and `__init__`, which would pair up as emphasis. */
const operators: TokenizerExtension = {
  name: "operator",
  level: "inline",
  tokenizer(source, before) {
    const last = before.at(-1);
    const afterOperand = last?.type === "text" && /[a-z\d)]/i.test(last.raw.slice(-1));
    const raw =
      /^__[a-z]+(?:_[a-z]+)*__/.exec(source)?.[0] ??
      (afterOperand ? /^(?:\*(?=[a-z\d(])|\*\*(?=[\d(]))/i.exec(source)?.[0] : undefined);
    return raw ? { type: "text", raw, text: raw } : undefined;
  },
};

// A tokenizer or renderer that returns false leaves the work to Marked's own.
const marked = new Marked({
  gfm: true,
  breaks: true,
  extensions: [...mathsSyntax(escaped), operators],
  tokenizer: {
    // One tilde means "about", or a range.
    del: (source) => (source.startsWith("~~") ? false : undefined),
    // A footnote, or "[Name]: word", defines no link.
    def: (source) => (/^ *\[(?!\^)[^\]]+\]:\s*<?(?:https?:\/\/|mailto:)/i.test(source) ? false : undefined),
    // A lone "=" under a line is a sign.
    lheading(source) {
      return (this.rules.block.lheading.exec(source)?.[2]?.length ?? 0) > 2 ? false : undefined;
    },
    table(source) {
      return readTable.call(this as Tokenizer, source);
    },
  },
  renderer: {
    html({ text, block }) {
      // Models use <br> for a line break inside a table cell, where Markdown has none.
      if (/^<br\s*\/?>$/i.test(text.trim())) return "<br>";
      return block ? `<p>${escaped(text.trim()).replaceAll("\n", "<br>")}</p>` : escaped(text);
    },
    // After <code> or <kbd>, Marked would pass text on as HTML.
    text: (token) => ("escaped" in token && token.escaped ? escaped(token.raw) : false),
    link: ({ href, raw }) => (FOLLOWABLE.test(href) ? false : escaped(raw)),
    def: ({ href, raw }) => `<p><a href="${escaped(href)}">${escaped(raw.trim())}</a></p>`,
    // Loading an image would tell its host what the address holds, so it is a link until someone opens it.
    image({ href, text, title, raw }) {
      if (!FOLLOWABLE.test(href)) return escaped(raw);
      const host = URL.canParse(href) ? new URL(href).host : "";
      const label = escaped(`${text || "Image"}${title ? `: ${title}` : ""}${host && ` (${host})`}`);
      return `<a class="remote-image" href="${escaped(href)}" title="Open this image in a new tab">${label}</a>`;
    },
    code: ({ text, lang = "" }) => `<pre title="${escaped(lang)}"><code>${escaped(text)}</code></pre>`,
    listitem({ raw, tokens }) {
      const number = /^\s*(\d+)/.exec(raw)?.[1];
      return `<li${number ? ` value="${number}"` : ""}>${this.parser.parse(tokens)}</li>`;
    },
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

export const lex = (text: string): Token[] => marked.lexer(text);

/** Not yet sanitised. */
export const toHtml = (token: Token): string => marked.parser([token]);
