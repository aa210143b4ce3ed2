"""Where "tell me more" and "what is this about?" lead. Neither has words to search for."""

from collections.abc import Iterator
from itertools import chain

from ...documents.outline import Node
from ..indexing.entries import Entry
from ..indexing.index import Index
from ..understanding.thread import Thread


def opening(index: Index, thread: Thread) -> tuple[Entry, Node] | None:
    """A document usually opens by saying what it is about."""
    return next(
        ((entry, entry.passage.nodes[0]) for key in _documents(index, thread) for entry in _from(index, key, 0)), None
    )


def next_uncited(index: Index, thread: Thread) -> tuple[Entry, Node] | None:
    """The first after the last source, then from its document's start, and then in the other documents."""
    after = thread.nodes[-1].sentence.end if thread.entry else 0
    starts = chain(
        [(thread.entry.document, after)] if thread.entry else [], ((key, 0) for key in _documents(index, thread))
    )
    places = (
        (entry, node)
        for key, start in starts
        for entry in _from(index, key, start)
        for node in entry.passage.nodes
        if node.sentence.start >= start and not thread.has_cited(entry, node)
    )
    return next(places, None)


def _documents(index: Index, thread: Thread) -> list[str]:
    """The last one cited comes first."""
    return sorted(index.listings, key=lambda key: thread.entry is None or key != thread.entry.document)


def _from(index: Index, key: str, start: int) -> Iterator[Entry]:
    entries = index.store.entries_between(key, start, start + 1)
    while entries and entries[0].document == key:
        yield entries[0]
        entries = index.entries([entries[0].id + 1])
