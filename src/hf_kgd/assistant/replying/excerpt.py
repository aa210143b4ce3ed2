"""The sentences that a reply quotes: enough of them to stand alone, and no more."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...documents.outline import Node
from ...models.skt.words import POINTS_BACK
from ..indexing.entries import Entry

SECTION_REACH = 6  # passages on either side of the chosen one
MAX_LENGTH = 4000  # characters. A longer list or listing is quoted in part, and the reply says so.
MAX_SOURCE_LENGTH = 700
_SHORT_ITEM = 300  # characters. Such a list item is quoted whole.
_LIKELY = 0.25  # An item with this share of the best sentence's probability may be the answer as well.
_WORTH_QUOTING = 0.08  # the least share of its passage's probability for which a neighbour is quoted too
_MOST_SENTENCES = 4  # of one paragraph
_ANNOUNCES = re.compile(r":$|\b(?:following|follows|below|these steps)\b", re.IGNORECASE)
_QUALIFIES = re.compile(
    r"(?:but|however|except|unless|otherwise|only|note|this does not|this applies)\b", re.IGNORECASE
)
_FEWEST_WORDS = 4  # of a sentence that says something by itself, as "Yes." does not


@dataclass(frozen=True)
class Excerpt:
    entry: Entry
    chosen: Node
    nodes: tuple[Node, ...]  # in the document's order
    shown: Collection[int]  # the numbers of the first passage's sentences
    headings: tuple[str, ...]  # those that it cannot be understood without
    goes_on: bool  # whether its list or code is longer than `MAX_LENGTH`

    @property
    def runs(self) -> list[list[Node]]:
        """Stretches of consecutive sentences. The first holds the chosen one, and lies within its passage."""
        own = {node.number: node for node in self.nodes if node.number in self.shown}
        first = [self.chosen]
        for step in (1, -1):
            number = self.chosen.number + step
            while number in own and _length([*first, own[number]]) <= MAX_SOURCE_LENGTH:
                first.append(own[number])
                number += step
        others: list[list[Node]] = []
        for node in (node for node in self.nodes if node not in first):
            if others and others[-1][-1].number == node.number - 1:
                others[-1].append(node)
            else:
                others.append([node])
        return [sorted(first, key=lambda node: node.number), *others]


class Section:
    """The sentences around a passage that share its headings."""

    def __init__(self, entry: Entry, around: Iterable[Entry]) -> None:
        self._entry = entry
        passages = [other.passage for other in around if other.passage.headings == entry.passage.headings]
        nodes = {node.number: node for passage in passages for node in (*passage.lead_ins, *passage.nodes)}
        self._nodes = dict(sorted(nodes.items()))

    def excerpt(
        self, chosen: Node, probabilities: Mapping[int, float], how_to: bool = False, looks_back: bool = True
    ) -> Excerpt:
        """`probabilities` has each sentence of the passage, by number. A reader who goes on needs no look back."""
        least = _LIKELY * probabilities.get(chosen.number, 1.0)
        likely = {number for number, probability in probabilities.items() if probability >= least}
        core = self._with_context(self._likeliest_run(chosen, probabilities), looks_back)
        if how_to:  # The command may come at the end of the paragraph.
            rest = [node for node in self._block(core[-1]) if node.number > core[-1].number]
            core += rest if rest and _length(rest) <= _SHORT_ITEM and self._introduces(rest[-1], how_to) else []
        wanted = {*core, *self._whole_list(chosen, likely, how_to)}
        for node in [*wanted]:
            wanted.update(self._under(node) if self._introduces(node, how_to) else ())
        wanted, goes_on = _nearest(wanted, chosen)
        lead_ins = {lead_in for node in wanted for lead_in in self._lead_ins(node)}
        nodes = sorted(wanted | lead_ins, key=lambda node: node.number)
        return Excerpt(self._entry, chosen, tuple(nodes), {*probabilities}, self._headings(nodes), goes_on)

    def _block(self, node: Node) -> list[Node]:
        return [other for other in self._nodes.values() if other.block == node.block]

    def _likeliest_run(self, chosen: Node, probabilities: Mapping[int, float]) -> list[Node]:
        """The chosen sentence, and as few of its neighbours as make it likely that the answer is among them."""
        block = self._block(chosen)
        if chosen.sentence.kind == "code" or (chosen.in_list and _length(block) <= _SHORT_ITEM):
            return block
        place = block.index(chosen)
        runs = [
            block[first : last + 1]
            for first in range(max(place - _MOST_SENTENCES + 1, 0), place + 1)
            for last in range(place, min(first + _MOST_SENTENCES, len(block)))
        ]
        total = sum(probabilities.values()) or 1.0

        def worth(run: list[Node]) -> float:
            share = sum(probabilities.get(node.number, 0.0) for node in run) / total
            return share - _WORTH_QUOTING * len(run)

        return max((run for run in runs if len(run) == 1 or _length(run) <= MAX_SOURCE_LENGTH), key=worth)

    def _with_context(self, core: list[Node], looks_back: bool) -> list[Node]:
        """With what "it" refers to, the question or answer of a FAQ, and a following exception."""
        first, before = core[0], self._nodes.get(core[0].number - 1)
        if before and looks_back and first.sentence.kind == "prose":
            leans = POINTS_BACK.match(first.sentence.plain) or _QUALIFIES.match(first.sentence.plain)
            if _asks(before) or (leans and before.block == first.block):
                core = [before, *core]
        while (after := self._nodes.get(core[-1].number + 1)) and after.sentence.kind == "prose" and len(core) < 6:
            last = core[-1]
            is_bare = len(last.sentence.plain.split()) < _FEWEST_WORDS
            goes_with = after.block == last.block and (is_bare or _QUALIFIES.match(after.sentence.plain))
            if not (_asks(last) or _is_cut(last, after) or (goes_with and not _asks(after))):
                break
            core = [*core, after]
        while (before := self._nodes.get(core[0].number - 1)) and _is_cut(before, core[0]):
            core = [before, *core]
        return (
            [self._nodes.get(first.block, first), *core] if first.in_list else core
        )  # An item opens with its subject.

    def _introduces(self, node: Node, how_to: bool) -> bool:
        """Whether the sentence says little without what stands under it."""
        under = self._nodes.get(node.number + 1)
        if under is None or under.lead_in != node.number:
            return False
        is_whole = node.sentence.plain.endswith((".", "!")) and not _ANNOUNCES.search(node.sentence.plain)
        return not is_whole or under.sentence.kind == "code" or (how_to and under.in_list)

    def _whole_list(self, chosen: Node, likely: set[int], how_to: bool) -> list[Node]:
        """One step is no answer without the others. Nor is one item, if several are as likely."""
        for node in (chosen, *self._lead_ins(chosen)):
            if not node.in_list:
                continue
            items = self._list(node)
            rivals = [item for item in items if item.number in likely]
            if (how_to and items[0].is_step) or len({item.block for item in rivals}) > 2:
                return [own for item in items for own in (item, *self._under(item))]
        return []

    def _list(self, item: Node) -> list[Node]:
        """The sentences of all the items in an item's list."""
        found = [item]
        for step in (-1, 1):
            number = item.number + step
            while (node := self._nodes.get(number)) and number != item.lead_in:
                if node.lead_in == item.lead_in and node.in_list:
                    found.append(node)
                elif not any(above.in_list and above.lead_in == item.lead_in for above in self._lead_ins(node)):
                    break
                number += step
        return sorted(found, key=lambda node: node.number)

    def _under(self, lead_in: Node) -> list[Node]:
        return [
            node for node in self._nodes.values() if node.number > lead_in.number and lead_in in self._lead_ins(node)
        ]

    def _lead_ins(self, node: Node) -> list[Node]:
        """The innermost first."""
        found = []
        while node.lead_in is not None and node.lead_in in self._nodes:
            found.append(node := self._nodes[node.lead_in])
        return found

    def _headings(self, nodes: Sequence[Node]) -> tuple[str, ...]:
        """An item may be a thing that its heading forbids, and a "No." may answer a heading's question."""
        headings, first = self._entry.passage.headings, nodes[0]
        if first.sentence.kind == "heading":
            return ()
        if any(node.in_list or node.sentence.kind == "row" for node in nodes) or first.sentence.kind == "code":
            return headings[-3:]
        opens_section = first.number == next(iter(self._nodes))
        return headings[-1:] if headings and headings[-1].endswith(("?", ":")) and opens_section else ()


def _asks(node: Node) -> bool:
    return node.sentence.plain.endswith("?")


def _is_cut(node: Node, after: Node) -> bool:
    """Whether the two are parts of one sentence, too long for the reader to keep whole."""
    return (
        node.block == after.block and len(node.sentence.plain) > 200 and node.sentence.plain[-1] not in ".!?\"')\u201d"
    )


def _length(nodes: Sequence[Node]) -> int:
    return max(node.sentence.end for node in nodes) - min(node.sentence.start for node in nodes)


def _nearest(nodes: set[Node], chosen: Node) -> tuple[set[Node], bool]:
    """As many as fit, and whether any are left out."""
    kept, length = set[Node](), 0
    for node in sorted(nodes, key=lambda node: abs(node.number - chosen.number)):
        if (length := length + len(node.sentence.plain) + 10) > MAX_LENGTH:
            return kept, True
        kept.add(node)
    return kept, False
