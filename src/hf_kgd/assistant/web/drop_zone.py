"""Where files are dropped.

Gradio's own upload keeps all visitors' files in one folder that it serves, and then trusts the path that a browser
sends back. This one sends a file's bytes to `server.py`, and no path passes either way.
"""

import gradio as gr
from markupsafe import Markup

from ...data.documents import SUFFIXES
from .visitors import MAX_BYTES, MAX_FILES

_HTML = Markup("""
<label>
  <input type="file" multiple accept="{suffixes}">
  <strong>Drop or choose files</strong>
  <small>Text, Markdown, HTML, PDF or Word<br>{files} files and {megabytes:g} MB at most</small>
</label>
<p role="status"></p>
<ul role="alert"></ul>
""").format(suffixes=",".join(SUFFIXES), files=MAX_FILES, megabytes=MAX_BYTES / 1e6)

_SCRIPT = """
const [input, status, refusals] = ["input", "[role=status]", "[role=alert]"].map((name) => element.querySelector(name));

async function refusalOf(file) {
  const address = `uploads/${props.value}?name=${encodeURIComponent(file.name)}`;
  try {
    // A byte past the limit is enough to be refused, however large the file is.
    const response = await fetch(address, { method: "PUT", body: await file.slice(0, props.limit + 1).arrayBuffer() });
    return response.ok ? null : (await response.json()).detail;
  } catch {
    return `${file.name} could not be sent. If it is a folder, drop the files in it.`;
  }
}

async function send(files) {
  refusals.replaceChildren();
  for (const file of files) {
    status.textContent = `Reading ${file.name}…`;
    const refusal = await refusalOf(file);
    if (refusal) refusals.appendChild(document.createElement("li")).textContent = refusal;
  }
  status.textContent = "";
  trigger("upload");
}

input.addEventListener("change", () => {
  send([...input.files]);
  input.value = "";
});

// The whole window takes files, since a browser would otherwise leave the page to show one.
for (const type of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.classList.toggle("dragging", type === "dragover");
    if (type === "drop") send([...event.dataTransfer.files]);
  });
}
"""


def drop_zone() -> gr.HTML:
    """Its value must be set to the visitor's session. It fires `upload` after each batch."""
    return gr.HTML(html_template=_HTML, js_on_load=_SCRIPT, apply_default_css=False, elem_id="drop", limit=MAX_BYTES)
