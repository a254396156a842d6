import { computed, signal } from "@preact/signals";

export const theme = signal(document.documentElement.dataset.theme);

const system = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(system.matches);
system.addEventListener("change", () => (systemIsDark.value = system.matches));

export const dark = computed(() => theme.value === "dark" || (theme.value !== "light" && systemIsDark.value));

export function chooseTheme(choice: "system" | "light" | "dark"): void {
  localStorage.setItem("xsession:theme", choice);
  theme.value = document.documentElement.dataset.theme = choice;
}
