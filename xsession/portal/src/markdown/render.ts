// Model output is hostile until shown otherwise. Raw HTML is shown as text, what remains is sanitised
// against a short allow-list, and the page's CSP would stop anything that got past both.
import DOMPurify from "dompurify";
import type { Token } from "marked";
import { typeset } from "./maths";
import { FOLLOWABLE, toHtml } from "./syntax";

const POLICY = {
  ALLOWED_TAGS:
    "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table tbody td th thead tr ul".split(
      " ",
    ),
  ALLOWED_ATTR: ["align", "class", "href", "start", "title", "value"],
  ADD_URI_SAFE_ATTR: ["align", "start", "value"],
  ALLOWED_URI_REGEXP: FOLLOWABLE,
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  RETURN_DOM_FRAGMENT: true as const,
};

export function element<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** By most of the letters: the first one alone misjudges an Arabic sentence that opens with a Latin name. */
function direction(text: string): string {
  const count = (letters: RegExp) => text.slice(0, 500).match(letters)?.length ?? 0;
  return 2 * count(/[\p{sc=Arabic}\p{sc=Hebrew}]/gu) > count(/\p{L}/gu) ? "rtl" : "auto";
}

export function renderBlock(token: Token): HTMLElement {
  const block = element("div", "block");
  block.append(DOMPurify.sanitize(toHtml(token), POLICY) ?? "");
  for (const link of block.querySelectorAll("a[href]")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer nofollow" });
  }
  for (const part of block.children) part.setAttribute("dir", direction(part.textContent));
  for (const table of block.querySelectorAll("table")) frameTable(table);
  for (const pre of block.querySelectorAll("pre")) frameCode(pre);
  for (const formula of block.querySelectorAll<HTMLElement>("code.maths")) typeset(formula);
  return block;
}

function frameTable(table: HTMLElement): void {
  const frame = Object.assign(element("div", "table-frame"), { tabIndex: 0 });
  table.replaceWith(frame);
  frame.append(table);
}

function frameCode(pre: HTMLElement): void {
  const code = pre.querySelector("code");
  if (!code) return;
  // All that followed the opening fence, such as "python title=app.py".
  const label = pre.title;
  pre.removeAttribute("title");
  const language = label.split(/\s/)[0] ?? "";
  const frame = Object.assign(element("div", "code-frame"), { dir: "ltr" });
  const bar = element("div", "code-bar");
  const copy = Object.assign(element("button", "code-copy", "Copy"), {
    type: "button",
    ariaLabel: "Copy code",
  });
  bar.append(element("span", "", label || "text"), copy);
  pre.replaceWith(frame);
  frame.append(bar, Object.assign(pre, { tabIndex: 0, dir: "ltr" }));
  if (language.toLowerCase() === "mermaid") frame.classList.add("undrawn");
  else if (language) colour(code, language);
}

// Past this many characters, colouring a block would hold up the page for longer than it is worth.
const COLOUR_LIMIT = 50_000;
let highlighter: typeof import("./highlighter") | undefined;

function colour(code: HTMLElement, language: string): void {
  if (code.textContent.length > COLOUR_LIMIT) return;
  if (highlighter) highlighter.highlight(code, language);
  else {
    void import("./highlighter").then((loaded) => {
      highlighter = loaded;
      loaded.highlight(code, language);
    });
  }
}
