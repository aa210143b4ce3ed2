"""What a conversation remembers. It does not grow with the turns, but for the set of cited sentences."""

from dataclasses import dataclass

from ...documents.outline import Node
from ..indexing.entries import Entry


@dataclass(frozen=True)
class Thread:
    topic: str = ""  # the last question that named its own subject
    question: str = ""  # the last one that was complete
    entry: Entry | None = None  # the passage that came closest to answering the last line
    nodes: tuple[Node, ...] = ()  # and the sentences that did
    cited: frozenset[tuple[str, str]] = frozenset()  # by document and words, which outlast an edit elsewhere

    @property
    def context(self) -> str:
        """Words for what a follow-up leaves unsaid."""
        return " ".join(dict.fromkeys((self.topic, self.question))).strip()

    def has_cited(self, entry: Entry, node: Node) -> bool:
        return (entry.document, node.sentence.plain) in self.cited

    def asked(self, question: str, follows_up: bool) -> "Thread":
        topic = self.topic if follows_up and self.topic else question
        return Thread(topic, question, self.entry, self.nodes, self.cited)

    def moved_to(self, entry: Entry, nodes: tuple[Node, ...], cited: bool) -> "Thread":
        new = {(entry.document, node.sentence.plain) for node in nodes if cited}
        return Thread(self.topic, self.question, entry, nodes, self.cited | new)
