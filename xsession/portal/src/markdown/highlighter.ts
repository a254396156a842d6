// A chunk of its own, fetched when the first code block appears.
import hljs from "highlight.js/lib/common";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import nginx from "highlight.js/lib/languages/nginx";
import powershell from "highlight.js/lib/languages/powershell";

for (const [name, grammar] of Object.entries({ dockerfile, nginx, powershell })) {
  hljs.registerLanguage(name, grammar);
}

export function highlight(code: HTMLElement, language: string): void {
  // highlight.js escapes the text that it is given, and adds only its own spans.
  if (hljs.getLanguage(language)) code.innerHTML = hljs.highlight(code.textContent, { language }).value;
}
