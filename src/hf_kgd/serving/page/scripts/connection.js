// Asks the server how it is, for as long as the page is open. That also keeps the visitor's uploads from expiring.
import * as api from "./api.js";
import { find, number } from "./dom.js";
import { dismiss, notify } from "./notices.js";

const BUSY_MS = 500;
const IDLE_MS = 5000;
const listeners = [];
let timer, latest, activity;

/** The server's last word, or null before its first. */
export let status = null;
export let isConnected = false;

/** The listener is told whether the server has just come back. */
export const onStatus = (listener) => listeners.push(listener);

export async function checkStatus() {
  clearTimeout(timer);
  const request = (latest = api.status().catch(() => null));
  const answer = await request;
  if (request !== latest) return latest.then(() => {});
  const isBack = Boolean(answer) && !isConnected;
  [status, isConnected] = [answer ?? status, Boolean(answer)];
  timer = setTimeout(checkStatus, answer && !answer.waiting_for ? IDLE_MS : BUSY_MS);
  showProgress();
  if (answer) {
    dismiss("connection");
    for (const listener of listeners) listener(isBack);
  } else {
    const message = "The server cannot be reached. Your talk is safe, and the page reconnects as soon as it can.";
    notify(message, { key: "connection", lasting: true });
  }
}

/** What the page itself is busy with, which goes before the server's news. */
export function showActivity(words) {
  activity = words;
  showProgress();
}

function showProgress() {
  const words = activity || (isConnected && inWords(status));
  const [bar, label] = [find("#progress progress"), find("#progress span")];
  find("#progress").hidden = !words;
  if (label.textContent !== (words || "")) label.textContent = words || "";
  if (!activity && status?.total && status.waiting_for !== "downloading") Object.assign(bar, { max: status.total, value: status.done });
  else bar.removeAttribute("value");
}

function inWords({ waiting_for: stage, ready, done, total }) {
  if (stage === "models") return "Loading the models. You can ask already.";
  if (stage === "downloading") return "Downloading the models for other languages than English, once: 1 GB";
  if (stage === "reading") return total ? `Reading file ${number(done + 1)} of ${number(total)}` : "Reading the files";
  const caveat = ready ? ". Until the end, a question must share a word with its answer." : "";
  return stage && `Indexing: ${Math.floor((100 * done) / total)}%${caveat}`;
}

addEventListener("online", checkStatus);
addEventListener("focus", checkStatus);
