// The messages along the top of the page.
import { button, element, find } from "./dom.js";

const shown = new Map();

/** One with the same key is replaced. A `lasting` one stays until its cause is gone, and any other can be dismissed. */
export function notify(message, { key = message, kind = "", lasting = false, control, onDismiss } = {}) {
  if (!control && shown.get(key)?.querySelector("p").textContent === message) return;
  const close = () => {
    dismiss(key);
    onDismiss?.();
    find("#composer textarea").focus();
  };
  const notice = element(
    "div",
    { class: `notice ${kind}` },
    element("div", {}, element("p", {}, message), control),
    !lasting && button({ "aria-label": "Dismiss", onclick: close }, "✕"),
  );
  dismiss(key);
  shown.set(key, find("#notices").appendChild(notice));
}

export const refuse = (message, options) => notify(message, { kind: "refusal", ...options });

export function dismiss(key) {
  shown.get(key)?.remove();
  shown.delete(key);
}
