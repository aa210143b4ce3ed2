"""reStructuredText, which docutils turns into HTML. Sphinx's directives and roles are read for the text they hold."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree

from ...errors import InputError, first_line
from .blocks import Part, Unread
from .html import html_page, page_parts

LONGEST_LINE = 10_000

_SETTINGS = {
    **dict.fromkeys(["file_insertion_enabled", "embed_stylesheet"], False),  # Each opens other files.
    **dict.fromkeys(["doctitle_xform", "docinfo_xform", "footnote_backlinks"], False),
    **dict.fromkeys(["_disable_config", "traceback"], True),
    "report_level": 2,
    "halt_level": 5,
    "warning_stream": False,
    "line_length_limit": LONGEST_LINE,
    "syntax_highlight": "none",
    "math_output": "MathML",
    "initial_header_level": 1,
    "stylesheet_path": [],
    "output_encoding": "unicode",
}
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+) ?::(.*)\n?(?:[ \t]+:[\w-]+:.*\n?)*")
_ROLE = re.compile(r":[\w:.+-]+:`[~!]?([^`<]*)(?:<[^`]*>)?`")
_INCLUDED = re.compile(r"^[ \t]*(?:\.\. (?:literal)?include::|:file:(?= )|:url:(?= )) *(\S+)", re.MULTILINE)
_NO_TEXT = ("toctree", "index", "highlight", "currentmodule", "module", "include", "literalinclude", "raw", "image")
_ERROR = 3


def rst_parts(text: str) -> Iterator[Part | Unread]:
    text = text.removeprefix("\ufeff")
    for number, line in enumerate(text.splitlines(), 1):
        if len(line.expandtabs()) > LONGEST_LINE:
            raise InputError(f"line {number} has more than {LONGEST_LINE:,} characters, which is the limit. Wrap it.")
    try:
        html = publish_from_doctree(_tree(text), writer="html5", settings_overrides=_SETTINGS | {"report_level": 5})
    except RecursionError:
        raise
    except Exception as error:  # Directives fail in their own ways.
        raise InputError(f"it cannot be read as reStructuredText ({first_line(error)}). Save it as .txt.") from None
    yield from page_parts(html_page(html))
    if included := _INCLUDED.findall(text):
        yield Unread(f"the files that it includes are not read: {', '.join(included)}. Name them too.")


def _tree(text: str) -> Any:
    tree = publish_doctree(text, settings_overrides=_SETTINGS)
    for node in list(tree.findall(nodes.Element)):
        if isinstance(node, nodes.system_message):
            blocks = [one.astext() for one in node if isinstance(one, nodes.literal_block)]
            is_lost = node["level"] >= _ERROR and blocks
            node.parent.replace(node, _rescued(blocks[0]) if is_lost else [])
        elif isinstance(node, nodes.problematic):
            role = _ROLE.fullmatch(node.astext())
            node.parent.replace(node, nodes.Text(role[1].strip() if role else node.astext()))
        elif isinstance(node, nodes.image) or (isinstance(node, nodes.topic) and "contents" in node["classes"]):
            node.parent.replace(node, nodes.Text(""))
    return tree


def _rescued(block: str) -> list[Any]:
    """What a block says, of which docutils has made only an error."""
    if not (directive := _DIRECTIVE.match(block)):
        return [nodes.literal_block(text=block)]
    name, argument, body = directive[1].lower(), directive[2].strip(), textwrap.dedent(block[directive.end() :])
    if name in _NO_TEXT or name.startswith("auto"):
        return []
    if "code" in name or name == "doctest":
        return [nodes.literal_block(text=body)]
    # "2.0" alone would not say whether something was added or removed in it.
    opening = f"{name}: {argument}" if name.startswith(("version", "deprecated")) else argument
    return [nodes.paragraph(text=opening), *_tree(body).children]
