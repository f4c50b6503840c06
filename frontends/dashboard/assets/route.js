// The address's fragment, `#/view?name=value`, holds everything that a link should bring back.

export function route() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "overview" };
}

/** The current address with these changes. Another view or bank starts afresh. */
export function link(changes) {
  const now = route();
  const moved = ["view", "bank"].some((name) => name in changes && changes[name] !== now[name]);
  const { view, ...fields } = { ...(moved ? { view: now.view, bank: now.bank } : now), ...changes };
  return `#/${view}?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
}

export const itemLink = (item) => link({ item, preview: null });

export function go(changes) {
  location.hash = link(changes);
}

/** The named fields of the address that are set. */
export function fields(...names) {
  const now = route();
  return Object.fromEntries(names.filter((name) => now[name]).map((name) => [name, now[name]]));
}
