// Single-turn evaluation: one context, and two scores for each reply. The aspects and the scale are the paper's.

import { bubbles, element, scale, utterance } from "./elements.js";

const MEANINGS = ["not at all", "a little", "somewhat", "a lot"];
const ASPECTS = [
  ["engagingness", "Engagingness:", "how much do you like the reply?"],
  ["knowledgeability", "Knowledgeability:", "how informative is the reply?"],
];

const form = document.querySelector("#replies");

/** Fills in the view for this state, and returns it. */
export function showReplies({ item }, send) {
  if (!item) return document.querySelector("#finished");
  form.querySelector(".topic").hidden = !item.topic;
  form.querySelector(".topic b").textContent = item.topic;
  const talk = bubbles(item.context, ["Person", "Partner"]);
  const opening = element("li", { className: "hint" }, "Nothing has been said yet. Each reply opens the conversation.");
  form.querySelector(".talk").replaceChildren(...(talk.length ? talk : [opening]));
  form.querySelector("#reply-list").replaceChildren(...item.replies.map(replyCard));
  form.onsubmit = (event) => {
    event.preventDefault();
    const scoresOf = (index) => ASPECTS.map(([name]) => [name, Number(form.elements[`${name}-${index}`].value)]);
    const scores = item.replies.map((_, index) => Object.fromEntries(scoresOf(index)));
    send("replies/rate", { token: item.token, scores });
  };
  return form;
}

function replyCard(reply, index) {
  const title = `Reply ${index + 1}`;
  const scales = ASPECTS.map(([name, heading, question]) => scale(`${name}-${index}`, heading, question, MEANINGS));
  return element(
    "section",
    { className: "card", ariaLabel: title },
    element("h3", {}, title),
    utterance(reply),
    element("div", { className: "scales" }, ...scales),
  );
}
