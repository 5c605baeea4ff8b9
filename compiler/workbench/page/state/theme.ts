// Light or dark: the system's choice, until the user makes one.

import { effect, signal } from "@preact/signals";

const KEY = "cpu0:theme";
const system = matchMedia("(prefers-color-scheme: dark)");

function wanted(): "light" | "dark" {
  try {
    const stored = localStorage.getItem(KEY);
    if (stored === "light" || stored === "dark") return stored;
  } catch {
    // Without storage there is no earlier choice.
  }
  return system.matches ? "dark" : "light";
}

export const theme = signal(wanted());
system.addEventListener("change", () => (theme.value = wanted()));
effect(() => void (document.documentElement.dataset.theme = theme.value));

export function switchTheme(): void {
  theme.value = theme.peek() === "dark" ? "light" : "dark";
  try {
    localStorage.setItem(KEY, theme.peek());
  } catch {
    // Then the choice lasts until the page is left.
  }
}
