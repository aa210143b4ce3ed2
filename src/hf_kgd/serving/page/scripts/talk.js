// The talk's entries, and sending its questions one at a time.
import * as api from "./api.js";
import { checkStatus, isConnected } from "./connection.js";
import { memory, remember } from "./memory.js";

const MAX_ENTRIES = 100;
const listeners = [];
let isSending = false;
let hold = null;

export const isPending = (entry) => Boolean(entry.question) && !entry.reply && !entry.error;
export const holdQuestions = (until) => (hold = until);
export const onReply = (listener) => listeners.push(listener);

export function ask(question) {
  append({ question });
  sendPending();
}

export function askAgain(id) {
  const { question } = memory.entries.find((entry) => entry.id === id);
  remember({ entries: memory.entries.filter((entry) => entry.id !== id) });
  ask(question);
}

/** Gives a function that undoes it. */
export function restart() {
  const { entries, trimmed, conversation } = memory;
  remember({ entries: [], trimmed: false, conversation: crypto.randomUUID() });
  return () => remember({ entries, trimmed, conversation });
}

/** Earlier turns stay on the page, but questions can no longer refer to them. */
export function changeSubject(cause) {
  remember({ conversation: crypto.randomUUID() });
  const place = memory.entries.findLastIndex((entry) => !isPending(entry));
  if (!memory.entries[place]?.question) return;
  const note = { id: crypto.randomUUID(), note: `${cause}, so the conversation starts again here.` };
  remember({ entries: memory.entries.toSpliced(place + 1, 0, note) });
}

export function failPending(error) {
  for (const entry of memory.entries.filter(isPending)) settle(entry.id, { error });
}

/** A question outlasts a reload and a lost connection. The lock keeps two tabs from both sending it. */
export async function sendPending() {
  if (isSending || !memory.entries.some(isPending)) return;
  isSending = true;
  await navigator.locks.request("hf-kgd-asking", async () => {
    while (memory.entries.some(isPending)) {
      await hold;
      await checkStatus(); // The server may have lost the files that the question is about.
      const turn = memory.entries.find(isPending);
      if (!turn || !isConnected) return;
      try {
        settle(turn.id, { reply: await api.ask(turn.question, memory.conversation) });
      } catch (error) {
        if (error instanceof api.Unreachable) return;
        settle(turn.id, { error: error.message });
      }
    }
  });
  isSending = false;
}

function append(entry) {
  const entries = [...memory.entries, { id: crypto.randomUUID(), ...entry }];
  remember({ entries: entries.slice(-MAX_ENTRIES), trimmed: memory.trimmed || entries.length > MAX_ENTRIES });
}

function settle(id, outcome) {
  remember({ entries: memory.entries.map((entry) => (entry.id === id ? { ...entry, ...outcome } : entry)) });
  const turn = memory.entries.find((entry) => entry.id === id);
  if (turn) for (const listener of listeners) listener(turn);
}
