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

export const button = (attributes, ...children) => element("button", { type: "button", ...attributes }, ...children);

/** Among the elements that match the selector, marks those that pass the test as current. */
export function markCurrent(selector, test) {
  for (const node of document.querySelectorAll(selector)) node.ariaCurrent = test(node) ? "true" : null;
}

export const number = (value) => value.toLocaleString("en");
