"""The outline around a passage, as far as a reply may need it."""

from collections.abc import Iterable, Sequence

from ...documents.outline import Node
from ..indexing.entries import Entry

REACH = 10  # passages on either side of the chosen one


class Section:
    """The sentences of the passages `around` one that share its headings."""

    def __init__(self, entry: Entry, around: Iterable[Entry]) -> None:
        self.entry = entry
        entries = [other for other in around if other.passage.headings == entry.passage.headings]
        nodes = {node.number: node for own in entries for node in (*own.passage.lead_ins, *own.passage.nodes)}
        self._nodes = dict(sorted(nodes.items()))
        ends = [(entries[0], 0), (entries[-1], -1)]
        self._edges = {own.passage.nodes[end] for own, end in ends if abs(own.id - entry.id) >= REACH}

    def at(self, number: int) -> Node | None:
        return self._nodes.get(number)

    def may_go_on(self, nodes: Iterable[Node]) -> bool:
        """Whether they reach the last passage at hand."""
        return not self._edges.isdisjoint(nodes)

    def block(self, node: Node) -> list[Node]:
        return [other for other in self._nodes.values() if other.block == node.block]

    def lead_ins(self, node: Node) -> list[Node]:
        """The innermost first."""
        found = []
        while node.lead_in is not None and node.lead_in in self._nodes:
            node = self._nodes[node.lead_in]
            found.append(node)
        return found

    def under(self, lead_in: Node) -> list[Node]:
        """All that stands under a sentence, and between that."""
        numbers = {lead_in.number}
        for node in self._nodes.values():
            if node.lead_in in numbers:
                numbers.add(node.number)
        return [node for node in self._nodes.values() if lead_in.number < node.number <= max(numbers)]

    def whole_list(self, item: Node) -> list[Node]:
        """All the items of an item's list, with what stands between and under them."""
        first, *_, last = [node for node in self._nodes.values() if node.list_start == item.list_start] * 2
        return [node for node in self._nodes.values() if first.number <= node.number <= last.number] + self.under(last)


def length(nodes: Sequence[Node]) -> int:
    """In the document's characters, from the first to the last."""
    return max(node.sentence.end for node in nodes) - min(node.sentence.start for node in nodes)
