// Multi-turn evaluation: a topic, a short chat, and one score.

import { bubbles, element, scale } from "./elements.js";

const MEANINGS = ["not at all", "a little", "fairly", "a lot", "very much"];

const [topicsView, chatView, message, line, verdict] = ["#topics", "#chat", "#message", "#line", "#verdict"].map(
  (selector) => document.querySelector(selector),
);
const talk = chatView.querySelector(".talk");
let shownChat = null;

/** Fills in the view for this state, and returns it. */
export function showChat({ chat, topics, limits }, send) {
  if (!chat) return showTopics(topics, limits, send);
  if (chat.id !== shownChat) clear(chat);
  // Only new lines are added, so that a screen reader does not read the whole log again.
  talk.append(...bubbles(chat.turns, ["You", "Partner"]).slice(talk.children.length));
  const turn = chat.turns.length + 1;
  message.hidden = turn > limits.max_turns;
  verdict.hidden = turn <= limits.min_turns;
  line.labels[0].textContent = verdict.hidden
    ? `Your message ${turn} of at least ${limits.min_turns}`
    : `Your message ${turn} of at most ${limits.max_turns}, or score the conversation below`;
  message.onsubmit = async (event) => {
    event.preventDefault();
    const sent = line.value;
    const isSent = await send("chat/say", { chat: chat.id, turn, line: sent }, "Your partner is writing…");
    // What was typed meanwhile stays.
    if (isSent && line.value.startsWith(sent)) line.value = line.value.slice(sent.length);
  };
  verdict.onsubmit = (event) => {
    event.preventDefault();
    send("chat/rate", { chat: chat.id, score: Number(verdict.elements.score.value) });
  };
  return chatView;
}

function showTopics(topics, limits, send) {
  topicsView.querySelector(".turn-range").textContent = `${limits.min_turns} to ${limits.max_turns}`;
  const button = (topic) => element("button", { dir: "auto", onclick: () => send("chat/start", { topic }) }, topic);
  topicsView.querySelector("#topic-list").replaceChildren(...topics.map(button));
  return topicsView;
}

function clear(chat) {
  shownChat = chat.id;
  line.value = "";
  talk.replaceChildren();
  chatView.querySelector("#chat-topic").textContent = chat.topic;
  const choices = scale("score", "Your score:", "how much did you like this conversation?", MEANINGS);
  chatView.querySelector("#verdict-scale").replaceChildren(choices);
}
