// Light or dark: the system's choice, until the reader makes one.

import { byId } from "./dom.js";

const key = "memactor.theme";
const { dataset } = document.documentElement;

export function toggleTheme() {
  const dark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  localStorage.setItem(key, dataset.theme);
}

export function startTheme() {
  if (localStorage.getItem(key)) dataset.theme = localStorage.getItem(key);
  byId("theme").onclick = toggleTheme;
}
