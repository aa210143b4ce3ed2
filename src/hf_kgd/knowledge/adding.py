"""Users' own entities, from a table into a knowledge base."""

import logging
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..data.atomic import atomic_path
from ..models.deeptype.knowledge_base import INSTANCE_OF, ExampleSentence, KnowledgeBase, normalize_anchor
from .classes import Classes
from .common_classes import common_edges
from .entity_table import Entity, read_entity_table
from .files import check_inputs
from .writing import add_examples_table, connect, write_knowledge_base

logger = logging.getLogger(__name__)


def add_entities(knowledge_base: str | Path, table: str | Path) -> int:
    """Add all of the table's entities or none, and return how many it has. A new file starts with the common classes.

    The columns are entity, types and, optionally, aliases, count, parent and examples.
    Adding a table twice changes nothing.
    """
    path, table = Path(knowledge_base), Path(table)
    check_inputs([table])
    if path.exists():
        return _add(path, table)  # In one transaction, which spares a copy of a large file.
    with atomic_path(path) as staging:
        write_knowledge_base(staging, [], common_edges())
        return _add(staging, table)


def _add(path: Path, table: Path) -> int:
    with KnowledgeBase(path) as reader, connect(path) as database:
        entities, classes = read_entity_table(table), Classes(reader, database)
        classes.define_own_types([typing for entity in entities.values() for typing in entity.typings])
        database.executemany("INSERT OR IGNORE INTO entities (name) VALUES (?)", ([name] for name in entities))
        ids = {
            name: database.execute("SELECT id FROM entities WHERE name = ?", [name]).fetchone()[0] for name in entities
        }
        untyped = []
        for name, entity in entities.items():
            if types := {id_ for typing in entity.typings for id_ in classes.of(typing)}:
                database.execute("DELETE FROM edges WHERE child = ? AND added", [ids[name]])
                edges = ((ids[name], INSTANCE_OF, parent) for parent in types)
                database.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, 1)", edges)
            elif not (
                entity.examples or database.execute("SELECT 1 FROM edges WHERE child = ?", [ids[name]]).fetchone()
            ):
                untyped.append(name)
        _write_anchors(database, entities, ids)
        _write_examples(database, {ids[name]: entity.examples for name, entity in entities.items() if entity.examples})
    if untyped:
        others = f" and {len(untyped) - 1:,} more" if untyped[1:] else ""
        logger.warning(
            f"{table} gives no type for {untyped[0][:60]!r}{others}. Without a type or examples, the linker cannot "
            "tell an entity from other meanings of its name."
        )
    return len(entities)


def _write_anchors(database: sqlite3.Connection, entities: Mapping[str, Entity], ids: Mapping[str, int]) -> None:
    unstated = []
    for name, entity in entities.items():
        own, counts = normalize_anchor(name), entity.counts
        built = "SELECT 1 FROM anchors WHERE anchor = ? AND entity = ? AND NOT added"
        if not database.execute(built, [own, ids[name]]).fetchone():
            counts = {own: next(iter(counts.values()))} | counts
        for anchor, count in counts.items():
            if count is None:
                unstated.append((anchor, ids[name]))
            else:
                database.execute("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?, 1)", [anchor, ids[name], count])
    # Use the count of the alias's most linked entity, so that the prior ties and the context decides.
    most = "SELECT coalesce(max(count), 1) FROM anchors WHERE anchor = ?"
    levels = {anchor: database.execute(most, [anchor]).fetchone()[0] for anchor in dict(unstated)}
    anchors = ((anchor, id_, levels[anchor]) for anchor, id_ in unstated)
    database.executemany("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?, 1)", anchors)


def _write_examples(database: sqlite3.Connection, examples: Mapping[int, Sequence[ExampleSentence]]) -> None:
    if examples:
        add_examples_table(database)
    for id_, own in examples.items():
        database.execute("DELETE FROM examples WHERE entity = ?", [id_])
        database.executemany("INSERT OR IGNORE INTO examples VALUES (?, ?, ?, ?)", ((id_, *example) for example in own))
