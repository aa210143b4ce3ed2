// The rater's name, and the requests. The server answers each with the whole state, which the page then shows.

import { showChat } from "./chat.js";
import { showReplies } from "./replies.js";

const NAME_KEY = "hf-kgd-rater";
const OUT_OF_DATE = 409;
const NO_ANSWER = "The server did not answer. Nothing that you entered is lost: please try again in a moment.";

const [welcome, name, account, status, problem] = ["#welcome", "#name", "#account", "#status", "#problem"].map(
  (selector) => document.querySelector(selector),
);
let rater = null;
let isBusy = false;

/** Whether the server took the step. If not, the page keeps what was entered and says why. */
async function send(step, body = {}, waiting = "") {
  if (isBusy) return false;
  isBusy = true;
  [status.textContent, problem.textContent] = [waiting, ""];
  try {
    const response = await post(step, body);
    const answer = await response.json();
    if (response.ok) show(answer);
    if (response.status === OUT_OF_DATE) show(await (await post("state")).json());
    if (!response.ok) problem.textContent = answer.detail;
    return response.ok;
  } catch {
    problem.textContent = NO_ANSWER;
    return false;
  } finally {
    status.textContent = "";
    isBusy = false;
  }
}

function post(step, body) {
  const headers = { "Content-Type": "application/json" };
  return fetch(`api/${step}`, { method: "POST", headers, body: JSON.stringify({ rater, ...body }) });
}

function show(state) {
  remember((rater = state.rater));
  const isChat = state.mode === "chat";
  account.querySelector("#rater").textContent = rater;
  account.querySelector("#progress").textContent = `${state.done}${isChat ? "" : ` of ${state.total}`} rated`;
  open((isChat ? showChat : showReplies)(state, send));
}

function open(view) {
  for (const other of document.querySelectorAll(".view")) other.hidden = other !== view;
  account.hidden = view === welcome;
  const entry = view === welcome ? name : view.querySelector(":scope > form:not([hidden]) input");
  scrollTo(0, entry ? document.body.scrollHeight : 0); // A chat is read from its end, and all else from the top.
  (entry ?? view.querySelector("h2")).focus();
}

function remember(value) {
  try {
    if (value) localStorage.setItem(NAME_KEY, value);
    else localStorage.removeItem(NAME_KEY);
  } catch {
    // With storage off, the rater enters the name at each visit.
  }
}

function remembered() {
  try {
    return localStorage.getItem(NAME_KEY);
  } catch {
    return null;
  }
}

welcome.onsubmit = (event) => {
  event.preventDefault();
  rater = name.value;
  send("state");
};
account.querySelector("#leave").onclick = () => {
  if (isBusy) return;
  remember(null);
  name.value = problem.textContent = "";
  open(welcome);
};

rater = remembered();
if (!rater || !(await send("state"))) open(welcome);
