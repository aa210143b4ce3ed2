// A document's words as the talk shows them.
import { directed, element } from "./dom.js";

const CODE_LINES = /((?:^ {4}(?! *(?:[-*+•]|\d+[.)]) ).*\n?)+)/m;
const ITEM = /^( *)(?:[-*+•]|(\d+[.)])) /;
const MARKDOWN_MARKS = [
  [/^[ \t|:-]+$|^ *(?:```|~~~).*|^ *\||\| *$|!\[[^[\]]*\]\([^()]*\)|<\/?[a-z]+(?: [^<>]*)?\/?>|\*\*|`/gm, ""],
  [/\[([^[\]]*)\]\([^()]*\)/g, "$1"],
  [/ \| /g, " · "],
];

/** A response may open with its headings, and indents its code. The answer is stressed unless it stands there twice. */
export function response({ response: whole, answer, passages: [first] }) {
  const trail = `${first?.headings.join(" > ")}\n`;
  const text = whole.startsWith(trail) ? whole.slice(trail.length) : whole;
  const stressed = (piece) => {
    const around = answer && text.split(answer.text).length === 2 ? piece.split(answer.text) : [piece];
    return around.length === 2 ? [around[0], element("mark", {}, answer.text), around[1]] : [piece];
  };
  const code = (piece) => element("pre", { dir: "ltr" }, stressed(piece.replace(/^ {4}/gm, "")));
  const prose = (piece) => (piece.match(/[^\n]+\n*/g) ?? []).map((own) => line(own, stressed));
  return element(
    "div",
    { class: "response" },
    text !== whole && element("small", { dir: "auto" }, first.headings.join(" › ")),
    text.split(CODE_LINES).flatMap((piece, place) => (place % 2 ? code(piece) : prose(piece))),
  );
}

function line(text, stressed) {
  const [opener, indent, number] = text.match(ITEM) ?? [];
  if (!opener) return directed(element("p", {}, stressed(text)));
  const marker = element("span", {}, `${number ?? "•"} `);
  const words = element("span", {}, stressed(text.slice(opener.length)));
  const item = directed(element("p", { class: "item" }, marker, words));
  item.style.marginInlineStart = `${indent.length / 2}em`;
  return item;
}

/** For a line or two, which links' addresses and a table's rules would fill. */
export function opening({ path, text }) {
  if (!/\.(md|markdown)$/i.test(path)) return text;
  return MARKDOWN_MARKS.reduce((left, [marks, instead]) => left.replace(marks, instead), text).trim() || text;
}
