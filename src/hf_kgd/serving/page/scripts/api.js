// The JSON API. /openapi.json describes it.
import { memory } from "./memory.js";

/** The server answered, and said no. */
export class Refusal extends Error {}

/** The server did not answer. */
export class Unreachable extends Error {}

async function call(method, route, query = {}, { body, signal } = {}) {
  const address = `api/${route}?${new URLSearchParams(query)}`;
  let response, content;
  try {
    response = await fetch(address, { method, body, signal, headers: { "X-Visitor": memory.visitor } });
    content = await (response.headers.get("Content-Type") === "application/json" && response.status !== 204
      ? response.json()
      : response.blob());
  } catch {
    throw new Unreachable("The server cannot be reached.");
  }
  if (response.ok) return content;
  const detail = content.detail ?? "The server failed. Its terminal says why.";
  throw Object.assign(new Refusal(detail), { status: response.status, needsEncoding: content.needs_encoding });
}

export const status = () => call("GET", "status", {}, { signal: AbortSignal.timeout(30_000) }); // A tunnel may hang.
export const ask = (question, conversation) =>
  call("POST", "ask", {}, { body: JSON.stringify({ question, conversation }) });
export const list = (contains, limit) => call("GET", "documents", { contains, limit });
export const add = (name, encoding, bytes) => call("POST", "documents", { name, encoding }, { body: bytes });
export const remove = (path) => call("DELETE", "documents", { path });
export const clear = () => call("DELETE", "uploads");
export const text = (path, start, end) => call("GET", "documents/text", { path, start, end });
export const layout = (path, at) => call("GET", "documents/layout", { path, at });
export const picture = (path, page) => call("GET", "documents/picture", { path, page });
export const marks = (path, page, start, end) => call("GET", "documents/marks", { path, page, start, end });
