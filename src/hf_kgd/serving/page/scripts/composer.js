// The box for questions. Only sending empties it, so what is typed meanwhile stays.
import { status } from "./connection.js";
import { find, number } from "./dom.js";
import { dismiss, refuse } from "./notices.js";
import { ask } from "./talk.js";

const DRAFT = "hf-kgd-draft";
const form = find("#composer");
const box = form.querySelector("textarea");

function changed() {
  box.style.height = "auto";
  if (box.scrollHeight) box.style.height = `${box.scrollHeight}px`;
  try {
    sessionStorage.setItem(DRAFT, box.value);
  } catch {
    // The draft then lasts until the page is reloaded.
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const question = box.value.trim();
  const [length, limit] = [[...question].length, status?.limits.question_characters ?? Infinity];
  if (length > limit) {
    const message = `That question has ${number(length)} characters, and the limit is ${number(limit)}. Shorten it.`;
    return refuse(message, { key: "length" });
  }
  if (!question) return;
  dismiss("length");
  box.value = "";
  changed();
  ask(question);
});

box.addEventListener("input", changed);
box.addEventListener("keydown", (event) => {
  // Enter also confirms a word in an input method, which Safari shows only by the key code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  form.requestSubmit();
});

try {
  box.value ||= sessionStorage.getItem(DRAFT) ?? "";
  changed();
} catch {
  // The browser keeps nothing for this page.
}
