"""A document as passages, cut along its own structure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from .languages import ENGLISH
from .outline import Node, outline
from .reading import Document

MAX_PASSAGE_LENGTH = 1000
_MAX_LEAD_INS = 3


@dataclass(frozen=True, slots=True)
class Passage:
    """One stretch of one section. It is all English, or not English at all."""

    text: str
    nodes: tuple[Node, ...]
    lead_ins: tuple[Node, ...]  # the earlier sentences that it stands under, where a long list or table was cut

    @property
    def start(self) -> int:
        return self.nodes[0].sentence.start

    @property
    def end(self) -> int:
        return self.nodes[-1].sentence.end

    @property
    def headings(self) -> tuple[str, ...]:
        return self.nodes[0].sentence.headings

    @property
    def is_english(self) -> bool:
        return self.nodes[0].sentence.language == ENGLISH

    @property
    def plain(self) -> str:
        """As a model should read it."""
        return " ".join(node.sentence.plain for node in (*self.lead_ins, *self.nodes))


def split_passages(document: Document) -> Iterator[Passage]:
    """Every sentence is in one passage. Only a single sentence full of links is longer than the limit."""
    nodes = list(outline(document))
    for _, section in groupby(nodes, key=lambda node: (node.sentence.headings, node.sentence.language == ENGLISH)):
        for run in _runs(list(section)):
            text = document.text[run[0].sentence.start : run[-1].sentence.end]
            yield Passage(text, tuple(run), _lead_ins(run[0], nodes))


def _runs(section: Sequence[Node]) -> Iterator[Sequence[Node]]:
    """Each run ends at the loosest joint within reach, and of those at the nearest to an even share of the rest."""
    first = 0
    while first < len(section):
        start, stop = section[first].sentence.start, first + 1
        while stop < len(section) and section[stop].sentence.end - start <= MAX_PASSAGE_LENGTH:
            stop += 1
        if stop < len(section):
            left = section[-1].sentence.end - start
            even = start + max(left / ceil(left / MAX_PASSAGE_LENGTH), 0.7 * MAX_PASSAGE_LENGTH)
            joints = range(first + 1, stop + 1)
            _, _, stop = min((_bond(section[at]), abs(section[at].sentence.start - even), at) for at in joints)
        yield section[first:stop]
        first = stop


def _bond(node: Node) -> int:
    """How tightly a sentence is tied to the one before it."""
    if node.block != node.number:
        return 3
    if node.lead_in is None:
        return 0
    if node.lead_in == node.number - 1:
        return 4
    return 1 if node.in_list or node.sentence.kind == "row" else 2


def _lead_ins(node: Node, nodes: Sequence[Node]) -> tuple[Node, ...]:
    found: list[Node] = []
    while node.lead_in is not None and len(found) < _MAX_LEAD_INS:
        node = nodes[node.lead_in]
        found.insert(0, node)
    return tuple(found)
