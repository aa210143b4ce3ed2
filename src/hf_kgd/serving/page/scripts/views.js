// A narrow window shows the documents, the talk and the source one at a time.
import { find, markCurrent } from "./dom.js";

export const isPhone = () => matchMedia("(max-width: 759px)").matches;

export function showView(view) {
  document.body.dataset.view = view;
  markCurrent("nav button", (tab) => tab.dataset.view === view);
  dispatchEvent(new Event("viewchange"));
}

find("nav").addEventListener("click", ({ target }) => target.dataset.view && showView(target.dataset.view));

addEventListener("keydown", (event) => {
  const isShortcut = event.key === "/" && !event.target.matches("textarea, input:not([type=file])");
  if ((!isShortcut && event.key !== "Escape") || event.isComposing) return;
  event.preventDefault();
  showView("talk");
  find("#composer textarea").focus();
});
