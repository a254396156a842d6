import { signal } from "@preact/signals";

export const theme = signal(document.documentElement.dataset.theme);

export function chooseTheme(choice: "system" | "light" | "dark"): void {
  localStorage.setItem("xsession:theme", choice);
  theme.value = document.documentElement.dataset.theme = choice;
}
