"""An excerpt as the text of a reply."""

import textwrap
from collections.abc import Callable
from itertools import groupby, pairwise

from ...documents.outline import LINE_END, Node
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
    margin = min((_indent(nodes[0]) for nodes in blocks if nodes[0].in_list), default=0)
    for nodes in blocks:
        first = nodes[0]
        if first.sentence.kind == "code":
            code = first.prefix + LINE_END.sub("\n", read(first.sentence.start, nodes[-1].sentence.end))
            lines.append(textwrap.indent(textwrap.dedent(code), "    "))
        else:
            lines.append((first.prefix[margin:] if first.in_list else "") + _joined(nodes))
    return "\n".join(lines + [GOES_ON] * excerpt.goes_on)


def reword(pipe: SKTPipeline, line: str, excerpt: Excerpt, confidence: float, answer: str) -> str | None:
    """The dialogue model's wording, which it checks against its source. It would spoil a list, a table or code."""
    if excerpt.headings or any(node.in_list or node.sentence.kind != "prose" for node in excerpt.nodes):
        return None
    source = Candidate("", " ".join(node.sentence.plain for node in excerpt.nodes))
    [reply] = write_replies(pipe.model, pipe.processor, [(Turn(line, (source,)),)], [0], [confidence])
    return reply if answer in reply else None


def _indent(node: Node) -> int:
    return len(node.prefix) - len(node.prefix.lstrip())


def _joined(nodes: list[Node]) -> str:
    """A gap is marked, and a line that ends without a stop stays a line."""
    text = nodes[0].sentence.plain
    for before, node in pairwise(nodes):
        is_own_line = node.line > before.line and not text.endswith((".", "!", "?")) and len(before.text) < 200
        text += (" [...] " if node.number > before.number + 1 else "\n" if is_own_line else " ") + node.sentence.plain
    return text
