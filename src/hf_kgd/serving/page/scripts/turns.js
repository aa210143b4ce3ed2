// The talk on the page.
import { cite, fileName, passageTarget, placeOf, sourceTarget } from "./citations.js";
import { button, directed, element, find } from "./dom.js";
import { withCitation } from "./exporting.js";
import { memory } from "./memory.js";
import { refuse } from "./notices.js";
import { opening, response } from "./quotations.js";
import { markOpened, visit } from "./reader.js";
import { askAgain, isPending } from "./talk.js";

let nodes = new Map();

/** Only what has changed is built again, so the focus and a selection stay where they are. */
export function showTurns() {
  const trimmed = memory.trimmed ? [{ id: "trimmed", note: "Earlier turns are no longer kept." }] : [];
  const [list, before] = [find("#turns"), nodes];
  nodes = new Map();
  for (const entry of [...trimmed, ...memory.entries]) {
    const key = `${entry.id} ${isPending(entry)}`;
    nodes.set(key, before.get(key) ?? (entry.note ? element("p", { class: "note" }, entry.note) : turn(entry)));
  }
  for (const [key, node] of before) if (!nodes.has(key)) node.remove();
  for (const [place, node] of [...nodes.values()].entries()) {
    if (list.children[place] !== node) list.insertBefore(node, list.children[place] ?? null);
  }
  find("#welcome").hidden = nodes.size > 0;
  find("#save").disabled = find("#restart").disabled = nodes.size === 0;
  markOpened();
  if ([...nodes.keys()].some((key) => !before.has(key))) scrollToLast();
}

/** A long reply is shown from its start. */
function scrollToLast() {
  find("#scroller").scrollTop = find("#turns").lastElementChild?.offsetTop ?? 0;
}

function turn({ id, question, reply, error }) {
  const heading = directed(element("h2", { class: "question" }, question));
  if (reply) return element("article", { class: `turn ${reply.status}` }, heading, replyTo(id, reply));
  if (!error) return element("article", { class: "turn" }, heading, element("p", { class: "waiting" }, "Looking…"));
  const again = button({ class: "retry", onclick: () => askAgain(id) }, "Ask again");
  return element("article", { class: "turn failed" }, heading, element("p", { class: "response" }, error), again);
}

function replyTo(id, reply) {
  const isAnswer = reply.sources.length > 0;
  return element(
    "div",
    { class: "reply" },
    reply.status === "unsure" && element("p", { class: "verdict" }, "Not sure"),
    response(reply),
    isAnswer && evidence(id, reply),
    entities(reply.entities),
    passages(id, reply.passages.slice(isAnswer ? 1 : 0), reply.sources[0]?.path),
  );
}

function opener(target, attributes, ...children) {
  return button({ ...attributes, "data-target": target.key, onclick: () => visit(target) }, ...children);
}

function evidence(id, reply) {
  const [source] = reply.sources;
  const place = placeOf(source).flatMap((part) => [" · ", element("bdi", {}, part)]);
  const percent = Math.min(Math.round(100 * reply.confidence), 99);
  return element(
    "div",
    { class: "evidence" },
    opener(
      sourceTarget(id, reply),
      { class: "citation", title: cite(source) },
      element("span", {}, element("b", { dir: "auto" }, fileName(source.path)), place),
    ),
    element("span", { class: "confidence", title: "The chance that this passage answers" }, `${percent}% sure`),
    button(
      { class: "copy", title: "Copy the reply with its citation", onclick: (event) => copy(event, reply) },
      "Copy",
    ),
  );
}

async function copy({ target }, reply) {
  try {
    await navigator.clipboard.writeText(withCitation(reply));
  } catch {
    return refuse("The browser does not let this page copy. Select the reply instead.");
  }
  target.textContent = find("#announcer").textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 2000);
}

/** Each goes by its file's name, unless that is the source's, and by its heading, unless that repeats the name. */
function passages(id, found, sourcePath) {
  const label = (passage) => {
    const [name, place] = [fileName(passage.path), passage.headings.at(-1) ?? placeOf(passage)[0]];
    if (!place || name.startsWith(`${place}.`)) return name;
    return passage.path === sourcePath ? place : `${name} · ${place}`;
  };
  const item = (passage) =>
    opener(
      passageTarget(id, passage),
      { title: cite(passage) },
      element("b", { dir: "auto" }, label(passage)),
      directed(element("span", {}, opening(passage))),
    );
  const items = found.map((passage) => element("li", {}, item(passage)));
  return items.length > 0 && element("ul", { class: "passages", "aria-label": "Other passages" }, items);
}

function entities(mentions) {
  const linked = new Map(mentions.filter(({ entity }) => entity).map((mention) => [mention.entity, mention]));
  const chips = [...linked.values()].map(({ text, entity, title, score, types }) => {
    const hint = `“${text}” is ${entity}, ${Math.round(100 * score)}%`;
    return element("li", { title: hint }, `${title} `, element("small", {}, types[0]));
  });
  return chips.length > 0 && element("ul", { class: "entities", "aria-label": "Entities" }, chips);
}
