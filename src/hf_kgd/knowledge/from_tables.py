"""A knowledge base from a table of anchors and a table of types."""

import logging
from collections.abc import Iterator
from pathlib import Path

from ..data.atomic import atomic_path
from .files import check_inputs, check_outputs
from .tables import parse_count, read_table
from .writing import Size, connect, write_knowledge_base

logger = logging.getLogger(__name__)


def build_from_tables(anchors: Path, types: Path, output: Path) -> Size:
    """`anchors` has the columns anchor, entity and count; `types` has child, relation and parent."""
    check_inputs([anchors, types])
    check_outputs([output], [anchors, types])
    with atomic_path(output) as staging:
        size = write_knowledge_base(staging, _anchors(anchors), _edges(types))
        with connect(staging) as database:
            if not database.execute("SELECT 1 FROM anchors JOIN edges ON child = entity").fetchone():
                logger.warning(f"No entity of {anchors} has a type in {types}. Check that both spell entities alike.")
    return size


def _anchors(path: Path) -> Iterator[tuple[str, str, int]]:
    for place, (anchor, entity, count) in read_table(path, ("anchor", "entity", "count"), unquoted_tsv=True):
        yield anchor, entity, parse_count(count, place)


def _edges(path: Path) -> Iterator[tuple[str, str, str]]:
    for _, (child, relation, parent) in read_table(path, ("child", "relation", "parent"), unquoted_tsv=True):
        yield child, "_".join(relation.casefold().split()), parent  # "Instance of" is instance_of.
