// Where a reply comes from: in words, and as a target for the reader.

/** What follows the path, such as ["page 3", "Prices"]. */
export function placeOf({ path, page, line, row, ocr, heading, headings }) {
  const unit = pageUnit(path).toLowerCase();
  const parts = [page && `${unit} ${page}`, row && `row ${row}`, line && `line ${line}`, ocr && "OCR"];
  return [...parts, heading ?? headings?.at(-1)].filter(Boolean);
}

export const cite = (citation) => [citation.path, ...placeOf(citation)].join(", ");
export const fileName = (path) => path.split(/[/\\]/).at(-1);
export const pageUnit = (path) => (/\.pptx$/i.test(path) ? "Slide" : "Page");

/**
 * A target is {key, path, page, quote, marks}. `quote` is the span that the document must still hold, and each mark is
 * {kind, start, end}. Where marks overlap, the first wins.
 */
export function sourceTarget(id, { sources, answer }) {
  const mark =
    (kind) =>
    ({ start, end }) => ({ kind, start, end });
  const marks = [...(answer ? [answer] : []).map(mark("answer")), ...sources.map(mark("source"))];
  return { key: id, path: sources[0].path, page: answer?.page ?? sources[0].page, quote: sources[0], marks };
}

export function passageTarget(id, passage) {
  const { path, page, start, end } = passage;
  return { key: `${id} ${path} ${start}`, path, page, quote: passage, marks: [{ kind: "passage", start, end }] };
}

/** What a turn opens by itself. Passages that are hardly worth a look wait for a click. */
export function firstTarget({ id, reply }) {
  if (reply?.status === "answered") return sourceTarget(id, reply);
  return reply?.status === "unsure" ? passageTarget(id, reply.passages[0]) : null;
}
