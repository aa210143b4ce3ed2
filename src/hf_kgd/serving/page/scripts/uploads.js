// Adding and removing files, and noticing that the server has lost them.
import * as api from "./api.js";
import { checkStatus, showActivity, status } from "./connection.js";
import { element, find } from "./dom.js";
import { memory, remember } from "./memory.js";
import { dismiss, notify, refuse } from "./notices.js";
import { changeSubject, failPending, holdQuestions } from "./talk.js";

const ENCODINGS = ["cp1252", "cp1250", "cp1251", "utf-16", "shift_jis", "gb18030", "big5", "euc-kr"];
const picker = find("#drop input");
let changes = Promise.resolve();

/** Changes go one at a time, and a question that is asked meanwhile waits for them. */
function change(work, onRefusal = (error) => refuse(error.message)) {
  changes = changes.then(async () => {
    try {
      await work();
      changeSubject("The documents changed");
    } catch (error) {
      onRefusal(error);
    }
    showActivity("");
    await checkStatus();
  });
  holdQuestions(changes);
}

function add(file, encoding = "") {
  const key = `refusal ${file.name} ${file.size}`;
  const work = async () => {
    dismiss(key);
    showActivity(`Reading ${file.name}`);
    const { path } = await api.add(file.name, encoding, await bytesOf(file));
    remember({ lost: memory.lost.filter((name) => name !== path) });
    if (path !== file.name) notify(`Another of your files is called ${file.name}, so this one is ${path}.`);
  };
  change(work, (error) => {
    const message = error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`;
    refuse(message, { key, control: (error.needsEncoding || encoding) && encodingForm(file, encoding) });
  });
}

async function bytesOf(file) {
  const limit = status?.limits.bytes ?? Infinity;
  if (file.size > limit)
    throw new Error(`${file.name} is past the limit of ${limit / 1e6} MB. Name it to hf-kgd serve.`);
  return file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be opened. If it is a folder, drop the files in it.`);
  });
}

function encodingForm(file, value) {
  const input = element("input", { list: "encodings", value, placeholder: "cp1252", spellcheck: "false" });
  const onsubmit = (event) => {
    event.preventDefault();
    add(file, input.value.trim() || input.placeholder);
  };
  return element("form", { onsubmit }, element("label", {}, "Encoding", input), element("button", {}, "Add it"));
}

/** The visitor's own removals are noted first, so that no tab takes them for a loss. */
export function remove(paths, request = () => api.remove(paths[0])) {
  change(() => {
    remember({ removed: [...new Set([...memory.removed, ...paths])] });
    return request();
  });
}

/** The server drops a visitor's uploads when it restarts, and when the visitor has been idle. */
export function followServer() {
  const uploads = status.uploads.map(({ path }) => path);
  const isNewRun = status.run_id !== memory.runId;
  if (isNewRun || String(uploads) !== String(memory.uploads)) {
    const gone = memory.uploads.filter((path) => !uploads.includes(path) && !memory.removed.includes(path));
    const removed = memory.removed.filter((path) => uploads.includes(path));
    remember({ uploads, removed, lost: [...new Set([...memory.lost, ...gone])], runId: status.run_id });
    if (isNewRun || gone.length) changeSubject(isNewRun ? "The server was restarted" : "Your files expired");
    if (gone.length) failPending("This was not asked, because the server no longer has your files.");
  }
  if (!memory.lost.length) return dismiss("lost");
  const message = `The server no longer has your files. Add them again: ${memory.lost.join(", ")}.`;
  notify(message, { key: "lost", onDismiss: () => remember({ lost: [] }) });
}

document.body.append(
  element(
    "datalist",
    { id: "encodings" },
    ENCODINGS.map((value) => element("option", { value })),
  ),
);
find("#clear").addEventListener("click", () => remove(memory.uploads, api.clear));

picker.addEventListener("change", () => {
  for (const file of picker.files) add(file);
  picker.value = "";
});

// The whole window takes files, since a browser would otherwise leave the page to show one.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") for (const file of event.dataTransfer.files) add(file);
  });
}
