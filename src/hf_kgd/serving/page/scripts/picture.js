// A PDF's page, with boxes over the marked words.
import * as api from "./api.js";
import { element } from "./dom.js";

export async function pictureOf({ path, page: cited, marks = [] }, page) {
  const sought = marks.length ? marks : [{ start: 0, end: 0 }]; // Any answer tells the number of pages.
  const [png, ...found] = await Promise.all([
    api.picture(path, page),
    ...sought.map(({ start, end }) => api.marks(path, page, start, end)),
  ]);
  const image = element("img", {
    src: URL.createObjectURL(png),
    alt: `Page ${page}. The Text button shows its words.`,
  });
  await image.decode();
  URL.revokeObjectURL(image.src);
  const boxes = found.flatMap((own, place) => own.boxes.map((box) => overlay(marks[place].kind, box)));
  const nodes = [element("figure", { class: "picture" }, image, boxes)];
  if (marks.length && page === cited && !boxes.length) {
    nodes.unshift(element("p", { class: "remark" }, "The words cannot be marked on this picture. Text shows them."));
  }
  return { nodes, pages: found[0].pages };
}

function overlay(kind, [left, top, right, bottom]) {
  const mark = element("mark", { class: kind });
  const sides = { left, top, width: right - left, height: bottom - top };
  for (const [side, fraction] of Object.entries(sides)) mark.style[side] = `${100 * fraction}%`;
  return mark;
}
