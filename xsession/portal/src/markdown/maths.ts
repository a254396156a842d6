import { boot } from "../api/boot";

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
    // To TeX a bare % starts a comment, which would hide the rest.
    const tex = source.textContent.replace(/\\.|%/g, (sign) => (sign === "%" ? "\\%" : sign));
    katex.render(tex, formula, { displayMode, strict: "ignore", maxSize: 20 });
    // A long formula scrolls, so the keyboard must be able to reach it.
    if (displayMode) formula.tabIndex = 0;
    source.replaceWith(formula);
  } catch {
    // What does not parse stays readable as its source.
  }
}
