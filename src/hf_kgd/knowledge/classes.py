"""The classes that an entity table names: a knowledge base's, and the user's own."""

import re
import sqlite3
from collections.abc import Sequence
from functools import cached_property

from ..errors import InputError
from ..models.deeptype.knowledge_base import OWN_TYPE_PREFIX, SUBCLASS_OF, KnowledgeBase, normalize_anchor
from ..models.deeptype.type_system import nearest_classes
from .entity_table import Typing

_HOW_TO_DEFINE = 'For a type of your own, add a column "parent" with a known class, or "examples" with a few sentences.'
_USUAL_CLASSES = "software", "device", "company", "organisation", "person", "place", "building", "event", "food"
_MISSPELLING_LIKENESS = 0.7  # Below it, "tool" is offered School, and "product" Broadcaster.


class Classes:
    """Finds a class by its id or, if only one fits, by its title or without its prefix, however it is spaced or cased.

    A user's own type wins over a known class of the same name.

    Args:
        reader: the knowledge base as it was before the transaction of `database`.
    """

    def __init__(self, reader: KnowledgeBase, database: sqlite3.Connection) -> None:
        self._reader, self._database, self._known = reader, database, reader.classes()

    def define_own_types(self, typings: Sequence[Typing]) -> None:
        """Write the types that any row gives a parent or examples. A parent replaces the one of an earlier table."""
        own = [(name, typing) for typing in typings for name in typing.types if self._is_own(name, typing)]
        for name, _ in own:
            self._database.execute("INSERT OR IGNORE INTO entities (name) VALUES (?)", [_own_id(name)])
            self._database.execute(
                "INSERT OR IGNORE INTO classes SELECT id FROM entities WHERE name = ?", [_own_id(name)]
            )
        parents_of: dict[int, set[int]] = {}
        for name, typing in own:
            [child] = self._ids(_own_id(name), typing.place)
            parents = {id_ for parent in typing.parents for id_ in self._ids(parent, typing.place, is_parent=True)}
            if child in parents:
                raise InputError(f"{typing.place}: {name!r} is its own parent. Name a known class, such as software.")
            if parents and parents_of.setdefault(child, parents) != parents:
                raise InputError(f"{typing.place}: an earlier row gives the type {name!r} another parent. Keep one.")
        for child, parents in parents_of.items():
            self._database.execute("DELETE FROM edges WHERE child = ?", [child])
            self._database.executemany(
                "INSERT INTO edges VALUES (?, ?, ?, 1)", ((child, SUBCLASS_OF, p) for p in parents)
            )

    def of(self, typing: Typing) -> list[int]:
        """The row's types. A parent without a type stands for it."""
        return [id_ for name in typing.types or typing.parents for id_ in self._ids(name, typing.place)]

    def _is_own(self, name: str, typing: Typing) -> bool:
        """A "library" whose parent is software is not the known class of buildings."""
        if not (typing.parents or typing.has_examples) or (name in self._known and _own_id(name) != name):
            return False
        if not (fitting := self._fitting(name)):
            return "," not in name
        above = {*fitting, *(root for types in self._reader.types(fitting).values() for root, _ in types)}
        return not all(above.intersection([parent, *self._fitting(parent)]) for parent in typing.parents)

    def _ids(self, name: str, place: str, is_parent: bool = False) -> list[int]:
        query = "SELECT id FROM entities JOIN classes USING (id) WHERE name = ?"
        for id_ in name, _own_id(name):
            if exact := self._database.execute(query, [id_]).fetchone():
                return [*exact]
        fitting = self._fitting(name)
        if len(fitting) == 1:
            return self._ids(fitting[0], place)
        if fitting:
            raise InputError(f"{place}: the type {name!r} could be {' or '.join(fitting[:5])}. Write one of these.")
        if "," in name:
            return [
                id_ for part in name.split(",") if part.strip() for id_ in self._ids(part.strip(), place, is_parent)
            ]
        advice = f"{self._suggestion(name)}`hf-kgd kb types KB` lists them all."
        if is_parent:
            raise InputError(f"{place}: the parent {name[:80]!r} is not a type of the knowledge base. {advice}")
        raise InputError(f"{place}: {name[:80]!r} is not a type of the knowledge base. {advice} {_HOW_TO_DEFINE}")

    def _suggestion(self, name: str) -> str:
        if near := nearest_classes(name, self._known, cutoff=_MISSPELLING_LIKENESS):
            return f"The nearest known: {', '.join(near)}. "
        usual = [known for known in _USUAL_CLASSES if len(self._fitting(known)) == 1]
        return f"Known ones include {', '.join(usual)}. " if usual else ""

    def _fitting(self, name: str) -> list[str]:
        return self._by_spelling.get(_spelling(name), [])

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id_, title in sorted(self._known.items()):
            for spelling in {*map(_spelling, (id_, title, id_.rpartition(":")[2]))}:
                if not id_.startswith(OWN_TYPE_PREFIX):
                    found.setdefault(spelling, []).append(id_)
        return found


def _own_id(name: str) -> str:
    return OWN_TYPE_PREFIX + normalize_anchor(name).removeprefix(OWN_TYPE_PREFIX)


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()
