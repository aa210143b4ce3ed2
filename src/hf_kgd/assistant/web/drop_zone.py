"""Where files are dropped.

Gradio's own upload keeps all visitors' files in one folder that it serves, and then trusts the path that a browser
sends back. This one sends a file's bytes to `server.py`, and no path passes either way.
"""

import gradio as gr
from markupsafe import Markup

from ...documents.reading import SUFFIXES
from .assets import asset
from .visitors import MAX_BYTES, MAX_FILES

_HTML = Markup("""
<label>
  <input type="file" multiple accept="{suffixes}">
  <strong>Drop or choose files</strong>
  <small>Text, PDF, Word, Excel, slides, web pages, books or mail<br>{files} files and {megabytes:g} MB at most</small>
</label>
<p role="status"></p>
<ul role="alert"></ul>
""").format(suffixes=",".join(SUFFIXES), files=MAX_FILES, megabytes=MAX_BYTES / 1e6)


def drop_zone() -> gr.HTML:
    """Its value must be set to the visitor's session. It fires `upload` after each batch."""
    script = asset("drop_zone.js")
    return gr.HTML(html_template=_HTML, js_on_load=script, apply_default_css=False, elem_id="drop", limit=MAX_BYTES)
