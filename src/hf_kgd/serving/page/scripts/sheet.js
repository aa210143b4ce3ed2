// A document's text. Only the part at the target is fetched, and its neighbours as they are scrolled to.
import * as api from "./api.js";
import { blockNodes } from "./blocks.js";
import { pageUnit } from "./citations.js";
import { button, element, find } from "./dom.js";

export async function sheetOf({ path, marks = [] }) {
  const desk = find("#desk");
  const partNode = ({ blocks }) => element("div", {}, blockNodes(blocks, marks, pageUnit(path)));

  /** A button that gives way to the part before or after this one, when it is pressed or comes near. */
  function neighbour(part, isEarlier) {
    if (isEarlier ? part.start === 0 : part.end >= part.length) return null;
    let isLoading = false;
    const onclick = async () => {
      if (isLoading) return;
      isLoading = true;
      const next = await api.layout(path, isEarlier ? part.start - 1 : part.end).catch(() => null);
      isLoading = false;
      if (!next || !more.isConnected) return;
      watcher.disconnect();
      const [height, nodes] = [desk.scrollHeight, [partNode(next), neighbour(next, isEarlier)].filter(Boolean)];
      more.replaceWith(...(isEarlier ? nodes.reverse() : nodes));
      if (isEarlier) desk.scrollTop += desk.scrollHeight - height;
    };
    const more = button({ class: "more", onclick }, isEarlier ? "Show what comes before" : "Show what follows");
    const onSight = (sightings) => sightings.at(-1).isIntersecting && onclick();
    const watcher = new IntersectionObserver(onSight, { root: desk, rootMargin: "1200px 0px" });
    watcher.observe(more);
    return more;
  }

  const part = await api.layout(path, marks[0]?.start ?? 0);
  return { nodes: [element("div", { class: "sheet" }, neighbour(part, true), partNode(part), neighbour(part, false))] };
}
