// Builds and updates elements. Every string becomes a text node here, so none is ever markup.

// Characters that show nothing, or that reorder their neighbours. Joiners stay: scripts need them.
const unseen =
  /((?![\n\t]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\u2060-\u2064\ufeff\u{e0000}-\u{e007f}])/u;

const codePoint = (character) =>
  `U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;

/** For places that cannot hold elements, such as an option or a title. */
export const plain = (text) =>
  text
    .split(unseen)
    .map((part, index) => (index % 2 ? `‹${codePoint(part)}›` : part))
    .join("");

function nodes(children) {
  return children.flat(Infinity).flatMap((child) => {
    if (child instanceof Node) return child;
    if (child === null || child === undefined || child === false) return [];
    return String(child)
      .split(unseen)
      .map((part, index) => (index % 2 ? h("span.control", {}, codePoint(part)) : new Text(part)));
  });
}

const handlers = [
  "onclick",
  "onchange",
  "onsubmit",
  "onkeydown",
  "onpointermove",
  "onpointerleave",
];

function fill(element, classes, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (handlers.includes(name)) element[name] = value;
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, name === "title" ? plain(value) : value);
  }
  if (classes.length) element.classList.add(...classes);
  for (const node of nodes(children)) element.append(node);
  return element;
}

/** `h("p.muted", {title}, "text")`. A morph moves handlers, so they must use `currentTarget`. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, attributes, children);
}

export function svg(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(element, classes, attributes, children);
}

export const byId = (id) => document.getElementById(id);

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of handlers) old[name] = fresh[name];
  reconcile(old, [...fresh.childNodes]);
}

function reconcile(parent, wanted) {
  const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const spare = Map.groupBy(parent.childNodes, identity);
  const placed = wanted.map((fresh) => {
    const old = spare.get(identity(fresh))?.shift();
    if (old) update(old, fresh);
    return old ?? fresh;
  });
  for (const old of [...spare.values()].flat()) old.remove();
  let next = parent.firstChild;
  for (const node of placed) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Gives `parent` these children in place, so focus, selection and scrolling survive a refresh. */
export const morph = (parent, ...children) => reconcile(parent, nodes(children));
