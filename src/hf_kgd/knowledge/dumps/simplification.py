"""The paper's link simplification: "king" pointing at one king counts for the office."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import groupby, islice
from operator import itemgetter

from ...models.deeptype.knowledge_base import INSTANCE_OF, SUBCLASS_OF, KnowledgeBase

# Not the relations of place: New York, the city, is no special case of the state.
GENERALIZING = {INSTANCE_OF, SUBCLASS_OF, "occupation", "position_held"}
_ANCHORS_AT_ONCE = 2000


def link_moves(counts: Mapping[str, int], reaches: Mapping[str, Set[str]]) -> dict[str, str]:
    """For one anchor, map each target to the more general and more often linked target that gets its links.

    >>> counts = {"Monarch": 9, "King": 5, "Charles I": 1, "King (band)": 2}
    >>> link_moves(counts, {"Charles I": {"King"}, "King": {"Monarch"}})
    {'King': 'Monarch', 'Charles I': 'Monarch'}
    """
    found: dict[str, str] = {}
    for entity in sorted(counts, key=lambda entity: -counts[entity]):
        if general := [other for other in reaches.get(entity, ()) if counts.get(other, 0) > counts[entity]]:
            target = min(general, key=lambda other: (-counts[other], other))
            found[entity] = found.get(target, target)
    return found


def simplify(links: Iterable[tuple[str, str, int]], graph: KnowledgeBase) -> Iterator[tuple[str, str, str]]:
    """(anchor, entity, target) rows, from (anchor, entity, count) rows that are sorted by anchor."""
    anchors = ((anchor, {entity: n for _, entity, n in rows}) for anchor, rows in groupby(links, itemgetter(0)))
    ambiguous = ((anchor, counts) for anchor, counts in anchors if len({*counts.values()}) > 1)
    while batch := list(islice(ambiguous, _ANCHORS_AT_ONCE)):
        types = graph.types((entity for _, counts in batch for entity in counts), GENERALIZING)
        roots = {shared: {type_.root for type_ in shared} for shared in {*types.values()}}
        for anchor, counts in batch:
            for entity, target in link_moves(counts, {entity: roots[types[entity]] for entity in counts}).items():
                yield anchor, entity, target
