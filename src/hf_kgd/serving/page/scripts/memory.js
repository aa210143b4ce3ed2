// What the browser keeps: the visitor's secret, the talk, and the names of the uploads. Its tabs share them.
const KEY = "hf-kgd";
const VERSION = 1;
const listeners = [];

const fresh = () => ({
  version: VERSION,
  visitor: crypto.randomUUID(),
  conversation: crypto.randomUUID(),
  entries: [], // A turn is {id, question, reply or error}, and a note between turns is {id, note}.
  trimmed: false, // whether the oldest turns are gone
  uploads: [], // their paths, as the server last listed them
  removed: [], // those of them that the visitor has asked to remove
  lost: [], // those that the server dropped by itself
  runId: null,
});

function stored() {
  try {
    const state = JSON.parse(localStorage.getItem(KEY));
    return state?.version === VERSION ? state : null;
  } catch {
    return null;
  }
}

export const memory = stored() ?? fresh();
export let isSaved = true;

export function remember(changes) {
  Object.assign(memory, changes);
  try {
    localStorage.setItem(KEY, JSON.stringify(memory));
    isSaved = true;
  } catch {
    isSaved = false;
  }
  for (const listener of listeners) listener();
}

export const onChange = (listener) => listeners.push(listener);

addEventListener("storage", (event) => {
  if (event.key !== KEY) return;
  Object.assign(memory, stored());
  for (const listener of listeners) listener();
});
