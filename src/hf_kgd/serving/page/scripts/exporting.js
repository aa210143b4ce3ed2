// A reply for the clipboard, and the talk as Markdown.
import { cite } from "./citations.js";
import { element } from "./dom.js";

export function withCitation({ response, sources }) {
  return `${response}\n\nSource: ${cite(sources[0])}`;
}

export function saveTalk(entries) {
  const file = new Blob([`# A talk with hf-kgd\n\n${entries.map(asMarkdown).join("\n\n")}\n`], {
    type: "text/markdown",
  });
  const href = URL.createObjectURL(file);
  element("a", { href, download: "talk.md" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function asMarkdown({ note, question, reply, error }) {
  if (note) return `*${escaped(note)}*`;
  const parts = [`## ${escaped(question)}`, paragraph(reply?.response ?? error ?? "No reply yet.")];
  if (reply?.sources.length) parts.push(`Source: ${escaped(cite(reply.sources[0]))}`);
  if (reply?.status === "unsure") {
    parts.push(reply.passages.map((passage) => `- ${escaped(`${cite(passage)}: ${passage.text}`)}`).join("\n"));
  }
  return parts.join("\n\n");
}

/** Indentation, as of code, survives only in a fence, which must be longer than any run of backticks inside it. */
function paragraph(text) {
  if (!/^[ \t]/m.test(text))
    return text
      .split(/[\r\n]+/)
      .map(escaped)
      .join("  \n");
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}

/** On one line, and with nothing that a renderer would take for markup, mathematics or a link. */
function escaped(text) {
  const marks = /[\\`*_[\]<>&|~$#{}@]|:(?=\S)(?!\d)|(?<=www)\.|^[-+=:]|(?<=^\d+)[.)]/gi;
  return text.replace(/\s+/g, " ").trim().replace(marks, "\\$&");
}
