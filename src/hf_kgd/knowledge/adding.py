"""Users' own entities, from a table into a knowledge base."""

import logging
import re
import sqlite3
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..data.atomic import atomic_path
from ..errors import InputError
from ..models.deeptype.knowledge_base import INSTANCE_OF, KnowledgeBase, normalize_anchor
from ..models.deeptype.type_system import nearest_classes
from .common_classes import common_edges
from .files import check_inputs
from .tables import parse_count, read_table
from .writing import connect, write_knowledge_base

logger = logging.getLogger(__name__)

_BETWEEN_ITEMS = re.compile(r"[|;\r\n]")


@dataclass
class _Entity:
    counts: dict[str, int | None] = field(default_factory=dict)  # by anchor; None if the table states none
    types: set[int] = field(default_factory=set)


def add_entities(knowledge_base: str | Path, table: str | Path) -> int:
    """Add all of the table's entities or none, and return how many it has. A new file starts with the common classes.

    The columns are entity, aliases, types and, optionally, count. Adding a table twice changes nothing.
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
        entities = _read(table, _Classes(reader, database))
        database.executemany("INSERT OR IGNORE INTO entities (name) VALUES (?)", ([name] for name in entities))
        unstated, untyped = [], []
        for name, entity in entities.items():
            [id_] = database.execute("SELECT id FROM entities WHERE name = ?", [name]).fetchone()
            if entity.types:
                database.execute("DELETE FROM edges WHERE child = ? AND added", [id_])
                edges = ((id_, INSTANCE_OF, parent) for parent in entity.types)
                database.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, 1)", edges)
            elif not database.execute("SELECT 1 FROM edges WHERE child = ?", [id_]).fetchone():
                untyped.append(name)
            own, counts = normalize_anchor(name), entity.counts
            built = "SELECT 1 FROM anchors WHERE anchor = ? AND entity = ? AND NOT added"
            if not database.execute(built, [own, id_]).fetchone():
                counts = {own: next(iter(counts.values()))} | counts
            for anchor, count in counts.items():
                if count is None:
                    unstated.append((anchor, id_))
                else:
                    database.execute("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?, 1)", [anchor, id_, count])
        # Use the count of the alias's most linked entity, so that the prior ties and the context decides.
        most = "SELECT coalesce(max(count), 1) FROM anchors WHERE anchor = ?"
        levels = {anchor: database.execute(most, [anchor]).fetchone()[0] for anchor in dict(unstated)}
        anchors = ((anchor, id_, levels[anchor]) for anchor, id_ in unstated)
        database.executemany("INSERT OR REPLACE INTO anchors VALUES (?, ?, ?, 1)", anchors)
    if untyped:
        others = f" and {len(untyped) - 1:,} more" if untyped[1:] else ""
        logger.warning(
            f"{table} gives no type for {untyped[0][:60]!r}{others}. Context can only favour typed entities."
        )
    return len(entities)


def _read(table: Path, classes: "_Classes") -> dict[str, _Entity]:
    entities: dict[str, _Entity] = {}
    with_commas = []
    columns = ("entity", "aliases", "types", "count")
    for place, (name, aliases, types, count) in read_table(table, columns, columns[1:], optional=["count"]):
        entity, links = entities.setdefault(name, _Entity()), parse_count(count, place) if count else None
        entity.types.update(id_ for type_ in _items(types) for id_ in classes.ids(type_, place))
        if "," in aliases and len(_items(aliases)) == 1 and aliases != name:
            with_commas.append(f"{place}: {aliases[:60]!r} is taken as one alias. Put | between several.")
        for alias in _items(aliases) or [name]:
            if entity.counts.setdefault(normalize_anchor(alias), links) != links:
                raise InputError(f"{place}: an earlier row gives {name!r} as {alias!r} another count. Keep one.")
    if with_commas:
        logger.warning(with_commas[0] + (f" {len(with_commas):,} rows are like this." if with_commas[1:] else ""))
    return entities


def _items(cell: str) -> list[str]:
    return [item.strip() for item in _BETWEEN_ITEMS.split(cell) if normalize_anchor(item)]


class _Classes:
    """Finds a class by its id or, if only one fits, by its title or without its prefix, in any letter case."""

    def __init__(self, reader: KnowledgeBase, database: sqlite3.Connection) -> None:
        self._reader, self._database = reader, database

    def ids(self, name: str, place: str) -> list[int]:
        query = "SELECT id FROM entities JOIN classes USING (id) WHERE name = ?"
        if exact := self._database.execute(query, [name]).fetchone():
            return [*exact]
        fitting = self._by_spelling.get(name.casefold(), [])
        if len(fitting) == 1:
            return self.ids(fitting[0], place)
        if fitting:
            raise InputError(f"{place}: the type {name!r} could be {' or '.join(fitting[:5])}. Write one of these.")
        if "," in name:
            return [id_ for part in name.split(",") if part.strip() for id_ in self.ids(part.strip(), place)]
        near = nearest_classes(name, self._reader.classes())
        advice = f"The nearest known: {', '.join(near)}." if near else "`hf-kgd kb types KB` lists the known ones."
        raise InputError(f"{place}: {name[:80]!r} is not a type of the knowledge base. {advice}")

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id_, title in sorted(self._reader.classes().items()):
            for spelling in {id_.casefold(), title.casefold(), id_.rpartition(":")[2].casefold()}:
                found.setdefault(spelling, []).append(id_)
        return found
