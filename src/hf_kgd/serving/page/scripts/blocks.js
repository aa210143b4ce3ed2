// The blocks of /api/documents/layout as elements.
import { directed, element } from "./dom.js";

const BLOCK_TAGS = { paragraph: "p", quote: "blockquote", item: "li", code: "pre" };
const STYLE_TAGS = { code: "code", strong: "strong", emphasis: "em" };

export function blockNodes(blocks, marks, pageUnit) {
  const root = new DocumentFragment();
  let items = []; // the open item at each depth
  let lastPage = null;
  for (const block of blocks) {
    const { kind, page, marker } = block;
    if (page && page !== lastPage) {
      root.append(element("div", { class: "page" }, `${pageUnit} ${page}`));
      [lastPage, items] = [page, []];
    }
    items = kind === "heading" ? [] : items.slice(0, block.depth ?? 0);
    const [parent, node] = [items.at(-1) ?? root, blockNode(block, marks)];
    if (block.language && kind !== "code") node.lang = block.language; // It chooses the font and the line breaks.
    if (kind !== "item") {
      parent.append(node);
      continue;
    }
    const tag = marker ? "ol" : "ul";
    if (parent.lastChild?.localName !== tag) parent.append(element(tag));
    if (marker) node.style.listStyleType = JSON.stringify(`${marker} `); // The document's own number, and no count.
    items.push(parent.lastChild.appendChild(node));
  }
  root.querySelectorAll("h3, h4, h5, h6, p, blockquote, ol, ul, .table").forEach(directed);
  return root;
}

function blockNode({ kind, depth = 0, runs = [], columns = [], rows = [] }, marks) {
  const inline = (own) => own.flatMap((run) => runNodes(run, marks));
  if (kind === "heading") return element(`h${Math.min(3 + depth, 6)}`, {}, inline(runs));
  if (kind !== "table") return element(BLOCK_TAGS[kind], { dir: kind === "code" && "ltr" }, inline(runs));
  const header = columns.map((name) => element(name ? "th" : "td", { scope: name && "col" }, name));
  const body = rows.map((cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element("td", {}, inline(cell))),
    ),
  );
  const head = header.length > 0 && element("thead", {}, element("tr", {}, header));
  // A wide one scrolls, also by keyboard.
  return element(
    "div",
    { class: "table", tabindex: "0" },
    element("table", {}, head, element("tbody", {}, body)),
  );
}

function runNodes({ text, start, end, style }, marks) {
  const characters = [...text]; // Offsets count code points, and a string's own indexes count UTF-16 units.
  const bounds = characters.length === end - start ? marks.flatMap((mark) => [mark.start, mark.end]) : [];
  const cuts = [...new Set(bounds.filter((at) => start < at && at < end))].sort((one, other) => one - other);
  const nodes = [start, ...cuts].map((from, place) => {
    const piece = characters.slice(from - start, place < cuts.length ? cuts[place] - start : undefined).join("");
    const mark = marks.find((own) => own.start < (cuts[place] ?? end) && from < own.end);
    return mark ? element("mark", { class: mark.kind }, piece) : piece;
  });
  return style ? element(STYLE_TAGS[style], {}, nodes) : nodes;
}
