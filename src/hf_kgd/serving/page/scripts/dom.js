export const find = (selector) => document.querySelector(selector);

/** A new element. Strings among its children become text nodes, so nothing is ever read as markup. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (value) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/u;

/** Sets the direction of most of its words. dir="auto" goes by the first letter, which may be that of a Latin name. */
export function directed(node) {
  const words = node.textContent.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const count = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  node.dir = 2 * count >= words.length && count ? "rtl" : "ltr";
  return node;
}

export const button = (attributes, ...children) => element("button", { type: "button", ...attributes }, ...children);

/** Among the elements that match the selector, marks those that pass the test as current. */
export function markCurrent(selector, test) {
  for (const node of document.querySelectorAll(selector)) node.ariaCurrent = test(node) ? "true" : null;
}

export const number = (value) => value.toLocaleString("en");
