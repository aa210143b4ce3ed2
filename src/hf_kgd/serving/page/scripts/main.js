// Ties the page's parts together.
import { firstTarget } from "./citations.js";
import "./composer.js";
import { checkStatus, onStatus, status } from "./connection.js";
import { button, find } from "./dom.js";
import { saveTalk } from "./exporting.js";
import { showLibrary } from "./library.js";
import { isSaved, memory, onChange, remember } from "./memory.js";
import { dismiss, notify } from "./notices.js";
import { open, retry } from "./reader.js";
import { ask, onReply, restart, sendPending } from "./talk.js";
import { showTurns } from "./turns.js";
import { followServer } from "./uploads.js";
import { showView } from "./views.js";

const box = find("#composer textarea");
let listed = null;
let wasSaved = true;

const openLast = () => open(memory.entries.map(firstTarget).findLast(Boolean) ?? null);

onChange(() => {
  showTurns();
  if (memory.entries.length) dismiss("cleared");
  if (wasSaved && !isSaved) notify("This browser cannot keep the talk. Save it before you reload the page.");
  wasSaved = isSaved;
});

onStatus((isBack) => {
  followServer();
  const documents = JSON.stringify([status.uploads, status.ready]);
  if (isBack || documents !== listed) {
    showLibrary();
    retry();
  }
  listed = documents;
  sendPending();
});

onReply((turn) => {
  find("#announcer").textContent = turn.reply?.response ?? turn.error;
  const target = firstTarget(turn);
  if (target) open(target);
  if (turn.reply) showLibrary(); // The server's folders may have changed.
});

find("#examples").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  ask(target.textContent);
  find("#scroller").focus();
});
find("#save").addEventListener("click", () => saveTalk(memory.entries));
find("#restart").addEventListener("click", () => {
  const undo = restart();
  const onclick = () => {
    undo();
    openLast();
    box.focus();
  };
  notify("The talk was cleared.", { key: "cleared", control: button({ onclick }, "Undo") });
  open(null);
  showView("talk");
  box.focus();
});

remember({});
openLast();
checkStatus();
