"""An excerpt as the text of a reply."""

import re
import textwrap
from collections.abc import Callable
from itertools import groupby, pairwise

from ...documents.outline import LINE_END, Node, indent_of
from ...documents.scripts import STOPS
from ...models.skt.dialogue_rows import Candidate, Turn
from ...models.skt.pipeline_skt import SKTPipeline
from ...models.skt.replying import write_replies
from .excerpt import Excerpt

GOES_ON = "[There is more of this in the document.]"

Read = Callable[[int, int], str]  # the document's text between two offsets


def quote(excerpt: Excerpt, read: Read) -> str:
    """The document's own words without their markup: a line for each block, and code as it is written."""
    lines = [" > ".join(excerpt.headings)] if excerpt.headings else []
    blocks = [[*nodes] for _, nodes in groupby(excerpt.nodes, key=lambda node: node.block)]
    margin = min((indent_of(nodes[0].prefix) for nodes in blocks if nodes[0].in_list), default=0)
    items = {node.number for node in excerpt.nodes if node.in_list}
    for nodes in blocks:
        first, indent = nodes[0], indent_of(nodes[0].prefix)
        if first.in_list:
            lines.append(" " * (indent - margin) + re.sub(r"\s+", " ", first.prefix.lstrip(" \t>")) + _joined(nodes))
        # Plain text shows its code by indenting it under a lead-in.
        elif first.sentence.kind == "code" or (first.prefix.isspace() and first.lead_in not in {None, *items}):
            lines.append(_as_code(first.prefix, read(first.sentence.start, nodes[-1].sentence.end)))
        else:
            lines.append(_joined(nodes))
    return "\n".join(lines + [GOES_ON] * excerpt.goes_on)


def reword(pipe: SKTPipeline, line: str, excerpt: Excerpt, confidence: float, answer: str) -> str | None:
    """The dialogue model's wording, which it checks against its source. It would spoil a list, a table or code."""
    if excerpt.headings or any(
        node.in_list or node.lead_in is not None or node.sentence.kind != "prose" for node in excerpt.nodes
    ):
        return None
    source = Candidate("", " ".join(node.sentence.plain for node in excerpt.nodes))
    [reply] = write_replies(pipe.model, pipe.processor, [(Turn(line, (source,)),)], [0], [confidence])
    return reply if answer in reply else None


def _as_code(prefix: str, text: str) -> str:
    """A quotation's `>` must go, as a shell would take it for a redirection."""
    marks = prefix[: prefix.rfind(">") + 1]
    lines = [line.removeprefix(marks) for line in LINE_END.split(prefix + text)]
    return textwrap.indent(textwrap.dedent("\n".join(lines)), "    ")


def _joined(nodes: list[Node]) -> str:
    """A gap is marked, and a line that ends without a stop stays a line."""
    text = nodes[0].sentence.plain
    for before, node in pairwise(nodes):
        is_own_line = node.line > before.line and not text.endswith(STOPS) and len(before.text) < 200
        space = "\n" if is_own_line else " " * (node.sentence.start > before.sentence.end)
        text += (" [...] " if node.number > before.number + 1 else space) + node.sentence.plain
    return text
