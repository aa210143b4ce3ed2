// The list of the documents that questions are about.
import * as api from "./api.js";
import { fileName } from "./citations.js";
import { status } from "./connection.js";
import { button, element, find, number } from "./dom.js";
import { markOpened, preview, visit } from "./reader.js";
import { remove } from "./uploads.js";

const SHOWN = 200;
const FILTER_FROM = 13;
const NOT_YET = { documents: [], total: 0, skipped: [] };
const filter = find("#filter");
let latest, shown;

export async function showLibrary() {
  const hasUploads = status.uploads.length > 0;
  const { bytes, files, idle_seconds: idle, suffixes } = status.limits;
  find("#drop input").accept = suffixes.join();
  find("#clear").hidden = !hasUploads;
  find("#examples").hidden = hasUploads || !status.sample;
  find("#privacy").textContent =
    "Nothing leaves this computer. The browser keeps the talk. Your files last until you remove them, " +
    `the server stops, or you stay away for ${idle / 3600} hours.`;
  find("#limits").textContent = `${files} files and ${bytes / 1e6} MB at most`;
  if (!hasUploads && !status.ready) return (!shown || shown.isOwn) && show(NOT_YET);
  const request = (latest = api.list(filter.value, SHOWN).catch(() => null));
  const listing = await request;
  if (listing && request === latest) show(listing);
}

function show(listing) {
  const { documents, total, skipped } = listing;
  const [json, isOwn] = [JSON.stringify([listing, listing === NOT_YET]), status.uploads.length > 0];
  if (json === shown?.json) return;
  shown = { json, isOwn };
  filter.hidden = total < FILTER_FROM && !filter.value;
  find("#library h2").textContent = isOwn ? "Your files" : status.sample ? "A sample" : "Documents";
  const hadFocus = find("#documents").contains(document.activeElement);
  find("#documents ul").replaceChildren(...documents.flatMap(withFolder));
  if (hadFocus) (find("#documents .open") ?? find("#drop input")).focus();
  const remarks = [
    total > documents.length && element("p", {}, `And ${number(total - documents.length)} more. Filter to find them.`),
    listing === NOT_YET && element("p", {}, "They are listed once they are read."),
    !total && filter.value && element("p", {}, "No name has that in it."),
    isOwn && !status.sample && element("p", {}, "While you have files here, questions are about them alone."),
    skipped.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, "Files left out"),
        skipped.map((why) => element("p", {}, why)),
      ),
  ];
  find("#documents .remarks").replaceChildren(...remarks.filter(Boolean));
  markOpened();
  if (!filter.value) preview(documents.map(({ path }) => path));
}

/** A folder is named once, above its files. */
function withFolder(listed, place, documents) {
  const folderOf = (own) => own?.path.slice(0, -fileName(own.path).length) ?? "";
  const folder = folderOf(listed);
  if (folder === folderOf(documents[place - 1])) return item(listed);
  return [element("li", { class: "folder", dir: "auto" }, folder.slice(0, -1) || "Others"), item(listed)];
}

function item({ path, uploaded, size, warning }) {
  const name = fileName(path);
  const parts = name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);
  const format = element("span", { class: "format" }, name.match(/\.(\w+)$/)?.[1] ?? "txt");
  return element(
    "li",
    {},
    button(
      { class: "open", title: path, "data-path": path, onclick: () => visit({ path }) },
      element("bdi", { class: "name" }, parts),
      uploaded && element("small", {}, format, inUnits(size)),
    ),
    uploaded && button({ class: "remove", "aria-label": `Remove ${path}`, onclick: () => remove([path]) }, "✕"),
    warning && element("p", { class: "warning" }, warning),
  );
}

const inUnits = (bytes) => (bytes >= 1e6 ? `${(bytes / 1e6).toFixed(1)} MB` : `${Math.ceil(bytes / 1e3)} kB`);

filter.addEventListener("input", showLibrary);
