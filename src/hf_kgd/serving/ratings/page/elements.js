// The parts that both kinds of study show. All text goes in as text nodes.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function utterance(text) {
  return text.trim() ? element("p", { dir: "auto" }, text) : element("p", { className: "hint" }, "(empty)");
}

/** The list items of a dialogue. A turn lacks `user` if the other side opened, and `response` until it is answered. */
export function bubbles(turns, [user, partner]) {
  const bubble = (className, speaker, text) => element("li", { className }, element("b", {}, speaker), utterance(text));
  return turns.flatMap((turn) => [
    ...(turn.user ? [bubble("user", user, turn.user)] : []),
    ...("response" in turn ? [bubble("partner", partner, turn.response)] : []),
  ]);
}

/** A required group of radio buttons, numbered from 1. */
export function scale(name, heading, question, meanings) {
  const choices = meanings.map((meaning, index) =>
    element(
      "label",
      {},
      element("input", { type: "radio", name, value: index + 1, required: true }),
      element("b", {}, index + 1),
      element("span", {}, ` ${meaning}`),
    ),
  );
  const legend = element("legend", {}, element("b", {}, heading), ` ${question}`);
  return element("fieldset", { onkeydown: pickByNumber }, legend, element("div", { className: "choices" }, ...choices));
}

function pickByNumber(event) {
  const choices = [...event.currentTarget.elements];
  const picked = choices.find((choice) => choice.value === event.key);
  if (!picked || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  picked.checked = true;
  const controls = [...picked.form.querySelectorAll("input, button")];
  controls[controls.indexOf(choices.at(-1)) + 1].focus();
}
