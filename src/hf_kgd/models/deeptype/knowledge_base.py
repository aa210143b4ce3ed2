"""The reader of a knowledge base: one SQLite file of entities, anchors with counts, and the type graph."""

import os
import re
import sqlite3
import threading
import unicodedata
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

APPLICATION_ID = 0x6B676462  # "kgdb", in the file's header
FORMAT_VERSION = 2  # Format 1 lacks the table of examples.
INSTANCE_OF = "instance_of"
SUBCLASS_OF = "subclass_of"
OWN_TYPE_PREFIX = "own:"  # of the classes that users name in `kb add`
MAX_EXAMPLES = 32

# Soft hyphens, zero-width spaces and marks of direction come along with pasted text. The joiners change a spelling.
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_CANDIDATES = """
    SELECT name, count FROM anchors JOIN entities ON id = entity WHERE anchor = ? ORDER BY count DESC, added DESC, name
"""
_ANCHOR = "SELECT sum(count), max(added) FROM anchors WHERE anchor = ?"
_NEXT_ANCHOR = "SELECT anchor FROM anchors WHERE anchor > ? ORDER BY anchor LIMIT 1"
_PARENTS = """
    SELECT relation, above.name FROM entities below JOIN edges ON child = below.id
    JOIN entities above ON above.id = parent WHERE below.name = ?
"""
_EXAMPLES_OF_ENTITY = "SELECT text, start, end FROM examples JOIN entities ON id = entity WHERE name = ?"
# CROSS JOIN starts from the few examples, and not from all edges.
_EXAMPLES_OF_CLASS = f"""
    SELECT text, start, end FROM examples CROSS JOIN edges ON child = entity
    WHERE parent = (SELECT id FROM entities WHERE name = ?) LIMIT {MAX_EXAMPLES}
"""


class KnowledgeBaseError(OSError):
    """The file is missing, damaged or of another format."""


class Candidate(NamedTuple):
    entity: str
    links: int


class Anchor(NamedTuple):
    """What mention finding needs to know of a text."""

    links: int  # to all its entities together; 0 if it is no anchor
    added: bool  # a user listed it as an alias
    continues: bool  # a longer anchor starts with it


class Type(NamedTuple):
    """All entities that reach `root` by `relation`."""

    root: str
    relation: str = INSTANCE_OF


class ExampleSentence(NamedTuple):
    """A user's sentence, and where it mentions an entity."""

    text: str
    start: int
    end: int


def normalize_anchor(text: str) -> str:
    r"""The form in which anchors are stored and looked up.

    >>> normalize_anchor(" McDonald\u2019s\n Stra\xdfe")
    "mcdonald's strasse"
    """
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold().replace("\u2019", "'").split())


def sqlite_uri(path: PurePath) -> str:
    r"""SQLite refuses a URI with a host, so the server of a Windows share goes into the URI's path.

    >>> from pathlib import PureWindowsPath
    >>> sqlite_uri(PureWindowsPath(r"\\server\share\#1.kb")), sqlite_uri(PureWindowsPath(r"C:\100%.kb"))
    ('file:////server/share/%231.kb', 'file:///C:/100%25.kb')
    """
    text = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{text}" if text.startswith("/") else f"file:///{text}"


class KnowledgeBase:
    """Opens at once and holds no data: every call queries the file. Threads and forked workers may share one.

    Each look-up takes many keys and returns a dictionary by those keys, as they were given.
    """

    def __init__(self, path: str | os.PathLike) -> None:
        self.path = Path(path).absolute()
        if not self.path.is_file():
            raise KnowledgeBaseError(f"{path}: there is no such file. Check the path, or run `hf-kgd kb build`.")
        self._connect()
        try:
            self._check_format()
        except KnowledgeBaseError:
            self.close()
            raise

    def candidates(self, texts: Iterable[str]) -> dict[str, list[Candidate]]:
        """The entities that each text links to, the most linked first. An unknown text has none."""
        with self._reading():
            return {text: [*map(Candidate._make, self._rows(_CANDIDATES, normalize_anchor(text)))] for text in {*texts}}

    def anchors(self, texts: Iterable[str]) -> dict[str, Anchor]:
        found = {}
        with self._reading():
            for text in {*texts}:
                key = normalize_anchor(text)
                [(links, added)] = self._rows(_ANCHOR, key)
                continues = any(following.startswith(key) for (following,) in self._rows(_NEXT_ANCHOR, key))
                found[text] = Anchor(links or 0, bool(added), continues)
        return found

    def titles(self, entities: Iterable[str]) -> dict[str, str]:
        """A readable name for each known entity: its page's title if its id is Wikidata's, else the id itself."""
        query = "SELECT coalesce(title, name) FROM entities WHERE name = ?"
        with self._reading():
            return {entity: title for entity in {*entities} for (title,) in self._rows(query, entity)}

    def parents(self, entities: Iterable[str]) -> dict[str, list[Type]]:
        """Each entity's own edges."""
        with self._reading():
            return {
                entity: [Type(parent, relation) for relation, parent in self._rows(_PARENTS, entity)]
                for entity in {*entities}
            }

    def types(self, entities: Iterable[str], relations: Container[str] | None = None) -> dict[str, frozenset[Type]]:
        """Every type of each entity, or those of some `relations`. One that is unknown or has no edges has none.

        A path starts with an edge of the type's relation, and goes on by that relation or by `subclass_of`.
        `instance_of` is never repeated: Paris is a city and "city" is a concept, but Paris is no concept.
        """
        edges = self.parents(entities)
        first_steps = {
            entity: frozenset(step for step in steps if relations is None or step.relation in relations)
            for entity, steps in edges.items()
        }
        reached: dict[Type, set[Type]] = {}
        for first in frozenset().union(*first_steps.values()):
            onward = {first.relation, SUBCLASS_OF} - {INSTANCE_OF}
            seen, frontier = {first.root}, {first.root}
            while frontier:
                if unread := [node for node in frontier if node not in edges]:
                    edges |= self.parents(unread)
                frontier = {step.root for node in frontier for step in edges[node] if step.relation in onward} - seen
                seen |= frontier
            reached[first] = {Type(root, first.relation) for root in seen}
        shared = {steps: frozenset().union(*(reached[step] for step in steps)) for steps in {*first_steps.values()}}
        return {entity: shared[steps] for entity, steps in first_steps.items()}

    def added(self, entities: Iterable[str]) -> set[str]:
        """Those that have a type from `kb add`."""
        query = "SELECT 1 FROM entities JOIN edges ON child = id WHERE name = ? AND added LIMIT 1"
        with self._reading():
            return {entity for entity in {*entities} if self._rows(query, entity)}

    def own_types(self, entities: Iterable[str]) -> dict[str, list[str]]:
        """The names of the types that a user made up and gave to each entity."""
        return {
            entity: [root.removeprefix(OWN_TYPE_PREFIX) for root, _ in steps if root.startswith(OWN_TYPE_PREFIX)]
            for entity, steps in self.parents(entities).items()
        }

    def has_examples(self) -> bool:
        with self._reading():
            return self._rows("PRAGMA user_version") != [(1,)] and bool(self._rows("SELECT 1 FROM examples LIMIT 1"))

    def examples(self, entities: Iterable[str]) -> dict[str, tuple[ExampleSentence, ...]]:
        """For the entities that have any: their own examples, then those of the other members of their own types."""
        if not self.has_examples():
            return {}
        found = {}
        for entity, types in self.types(entities).items():
            with self._reading():
                rows = self._rows(_EXAMPLES_OF_ENTITY, entity)
                for root in sorted({root for root, _ in types if root.startswith(OWN_TYPE_PREFIX)}):
                    rows += self._rows(_EXAMPLES_OF_CLASS, root)
            if rows:
                found[entity] = tuple(map(ExampleSentence._make, dict.fromkeys(rows)))[:MAX_EXAMPLES]
        return found

    def classes(self) -> dict[str, str]:
        """Every id that an edge points to or that is a subclass, with its readable name."""
        with self._reading():
            return dict(self._rows("SELECT name, coalesce(title, name) FROM classes JOIN entities USING (id)"))

    def relations(self) -> list[str]:
        with self._reading():
            return [name for (name,) in self._rows("SELECT name FROM relations ORDER BY name")]

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> "KnowledgeBase":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return type(self), (self.path,)

    def _connect(self) -> None:
        # Not mode=ro, which could not roll back a killed `kb add`. SQLite opens a protected file for reading anyway.
        try:
            self._connection = sqlite3.connect(f"{sqlite_uri(self.path)}?mode=rw", uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise KnowledgeBaseError(f"{self.path} cannot be opened: {error}. Check its permissions.") from None
        self._connection.execute("PRAGMA query_only = ON")
        self._lock, self._process = threading.Lock(), os.getpid()

    def _check_format(self) -> None:
        with self._reading():
            [(application,)], [(version,)] = self._rows("PRAGMA application_id"), self._rows("PRAGMA user_version")
        if application != APPLICATION_ID:
            raise KnowledgeBaseError(f"{self.path} is not a knowledge base. Make one with `hf-kgd kb build`.")
        if not 1 <= version <= FORMAT_VERSION:
            raise KnowledgeBaseError(
                f"{self.path} has format {version}, and this code reads up to {FORMAT_VERSION}. "
                "Build it again, or update hf-kgd."
            )

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """One transaction for a batch, which spares a file lock per key."""
        if self._process != os.getpid():  # A connection must not cross a fork.
            self._connect()
        try:
            with self._lock, self._connection:
                self._connection.execute("BEGIN")
                yield
        except sqlite3.DatabaseError as error:
            raise KnowledgeBaseError(
                f"{self.path} cannot be read as a knowledge base: {error}. "
                "Check that it is a whole file from `hf-kgd kb build`."
            ) from None

    def _rows(self, query: str, *keys: str) -> list[Any]:
        # Python strings may hold lone surrogates, which SQLite refuses.
        return self._connection.execute(
            query, [key.encode(errors="backslashreplace").decode() for key in keys]
        ).fetchall()
