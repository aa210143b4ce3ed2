// The pane that shows a document, opened at a target (see citations.js).
import * as api from "./api.js";
import { directed, element, find, markCurrent } from "./dom.js";
import { pictureOf } from "./picture.js";
import { sheetOf } from "./sheet.js";
import { isPhone, showView } from "./views.js";

const desk = find("#desk");
let target = null;
let mode = "picture"; // of a PDF
let page = 1;
let pages = 1;
let latest;
let needsScrolling = false;

/** The visitor asked for it, so a phone switches to it. */
export async function visit(next) {
  if (isPhone()) showView("reader");
  await open(next);
  if (isPhone() || !next.marks) desk.focus({ preventScroll: true });
}

export function open(next) {
  [target, page] = [next, next?.page ?? 1];
  markOpened();
  find("#documents [aria-current]")?.scrollIntoView({ block: "nearest" });
  return show();
}

/** Until a reply cites something, the first document lies open. */
export function preview(paths) {
  if (!target?.marks && !paths.includes(target?.path)) open(paths.length ? { path: paths[0] } : null);
}

/** What could not be shown is tried again, since the server or the file may be back. */
export const retry = () => desk.querySelector(".fallback") && show();

export function markOpened() {
  markCurrent("[data-target]", (node) => node.dataset.target === target?.key);
  markCurrent("[data-path]", (node) => node.dataset.path === target?.path);
}

async function show() {
  const isPdf = /\.pdf$/i.test(target?.path);
  const request = (latest = contentOf(target, isPdf && mode === "picture"));
  desk.ariaBusy = true;
  const content = await request;
  if (request !== latest) return;
  desk.ariaBusy = null;
  pages = content.pages ?? 0;
  find("#reader header").hidden = !target;
  find("#reader h2").textContent = target?.path ?? "";
  find("#modes").hidden = !isPdf;
  find("#pager").hidden = !pages;
  find("#pager span").textContent = `Page ${page} of ${pages}`;
  for (const own of find("#pager").querySelectorAll("[data-step]")) own.ariaDisabled = !hasPage(own);
  for (const own of find("#modes").children) own.ariaPressed = own.dataset.mode === mode;
  desk.replaceChildren(...content.nodes);
  needsScrolling = true;
  scrollToMark();
}

async function contentOf(wanted, asPicture) {
  if (!wanted) return { nodes: [element("p", { class: "empty" }, "A reply's source opens here.")] };
  const { path, quote } = wanted;
  try {
    if (quote && (await api.text(path, quote.start, quote.end)).text !== quote.text) {
      return fallback("The document has changed since this reply.", quote);
    }
    return await (asPicture ? pictureOf(wanted, page) : sheetOf(wanted));
  } catch (error) {
    if (!(error instanceof api.Refusal || error instanceof api.Unreachable)) throw error;
    return fallback(error.status === 404 ? "The server no longer has this document." : error.message, quote);
  }
}

function fallback(cause, quote) {
  const remark = element("p", { class: "remark fallback" }, cause, quote && " This is what the reply quoted.");
  const sheet = quote && element("div", { class: "sheet" }, directed(element("p", {}, quote.text)));
  return { nodes: sheet ? [remark, sheet] : [remark] };
}

/** A hidden pane cannot scroll, so this waits for its view. */
function scrollToMark() {
  if (!needsScrolling || !desk.clientHeight) return;
  needsScrolling = false;
  const mark = desk.querySelector("mark.answer") ?? desk.querySelector("mark");
  desk.scrollTop = 0;
  if (!mark) return;
  mark.scrollIntoView({ block: "nearest", inline: "center" }); // A wide table or picture scrolls sideways.
  desk.scrollTop += mark.getBoundingClientRect().top - desk.getBoundingClientRect().top - desk.clientHeight / 3;
}

const hasPage = ({ dataset }) => page + Number(dataset.step) >= 1 && page + Number(dataset.step) <= pages;

find("#pager").addEventListener("click", ({ target: pressed }) => {
  if (!hasPage(pressed)) return;
  page += Number(pressed.dataset.step);
  show();
});

find("#zoom").addEventListener("click", ({ target: pressed }) => {
  pressed.ariaPressed = desk.classList.toggle("zoomed");
  needsScrolling = true;
  scrollToMark();
});

find("#modes").addEventListener("click", ({ target: pressed }) => {
  mode = pressed.dataset.mode ?? mode;
  show();
});

addEventListener("viewchange", scrollToMark);
