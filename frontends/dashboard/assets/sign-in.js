// The bearer token: from the address or the form, and kept only for this tab.

import { byId } from "./dom.js";

const key = "memactor.token";

export function credentials() {
  const token = sessionStorage.getItem(key);
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** Moves a token out of the address, and tells whether there was one. */
export function takeToken() {
  const found = location.hash.match(/^#token=([^&]+)/);
  if (!found) return false;
  const token = new URLSearchParams(found[0].slice(1).replaceAll("+", "%2B")).get("token");
  if (/^[!-~]+$/.test(token)) sessionStorage.setItem(key, token);
  history.replaceState(null, "", location.pathname);
  return true;
}

export const signedOut = () => !byId("sign-in").hidden;

export function askForToken() {
  if (signedOut()) return;
  byId("refusal").hidden = !sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  byId("app").hidden = true;
  for (const part of ["view", "inspector", "bank"]) byId(part).replaceChildren();
  document.title = "memactor";
  byId("sign-in").hidden = false;
  byId("token").focus();
}

export function startSignIn() {
  takeToken();
  byId("sign-in").onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(key, byId("token").value.trim());
    location.reload();
  };
  byId("sign-out").hidden = !sessionStorage.getItem(key);
  byId("sign-out").onclick = () => {
    sessionStorage.removeItem(key);
    location.reload();
  };
}
