"""The knowledge base's file format, and writing a whole one."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ..data.full_disk import FullDiskError, full_disk_reason
from ..errors import InputError
from ..models.deeptype.knowledge_base import (
    APPLICATION_ID,
    FORMAT_VERSION,
    INSTANCE_OF,
    SUBCLASS_OF,
    normalize_anchor,
)

_EXAMPLES = """
    CREATE TABLE IF NOT EXISTS examples (
        entity INTEGER, text TEXT, start INTEGER, end INTEGER NOT NULL, PRIMARY KEY (entity, text, start)
    ) WITHOUT ROWID
"""
# `added` marks what came from `kb add`.
_SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = 1;
    CREATE TABLE entities (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, title TEXT);
    CREATE TABLE anchors (
        anchor TEXT, entity INTEGER, count INTEGER NOT NULL, added INTEGER NOT NULL, PRIMARY KEY (anchor, entity)
    ) WITHOUT ROWID;
    CREATE TABLE edges (
        child INTEGER, relation TEXT, parent INTEGER, added INTEGER NOT NULL, PRIMARY KEY (child, relation, parent)
    ) WITHOUT ROWID;
    CREATE TABLE classes (id INTEGER PRIMARY KEY);
    CREATE TABLE relations (name TEXT PRIMARY KEY) WITHOUT ROWID;
"""
# Rows arrive in any order. SQLite sorts them on disk, so memory stays flat and the tables are filled in key order.
_STAGING = """
    PRAGMA journal_mode = OFF;
    CREATE TEMP TABLE new_anchors (anchor TEXT, entity TEXT, count INTEGER);
    CREATE TEMP TABLE new_edges (child TEXT, relation TEXT, parent TEXT);
    CREATE TEMP TABLE new_titles (name TEXT, title TEXT);
"""
_FILL = f"""
    INSERT INTO entities (name, title) SELECT name, max(title) FROM (
        SELECT name, title FROM new_titles UNION ALL SELECT entity, NULL FROM new_anchors
        UNION ALL SELECT child, NULL FROM new_edges UNION ALL SELECT parent, NULL FROM new_edges
    ) GROUP BY name;
    INSERT INTO anchors
        SELECT anchor, id, sum(count), 0 FROM new_anchors JOIN entities ON name = entity GROUP BY anchor, id;
    INSERT INTO edges SELECT below.id, relation, above.id, 0 FROM new_edges
        JOIN entities below ON below.name = child JOIN entities above ON above.name = parent GROUP BY 1, 2, 3;
    INSERT INTO classes SELECT parent FROM edges UNION SELECT child FROM edges WHERE relation = '{SUBCLASS_OF}';
    INSERT INTO relations SELECT relation FROM edges UNION VALUES ('{INSTANCE_OF}'), ('{SUBCLASS_OF}');
"""


class Size(NamedTuple):
    entities: int
    anchors: int  # pairs of a text and an entity
    edges: int


def write_knowledge_base(
    path: Path,
    anchors: Iterable[tuple[str, str, int]],
    edges: Iterable[tuple[str, str, str]],
    titles: Iterable[tuple[str, str]] = (),
) -> Size:
    """Write a new file from (anchor, entity, count), (child, relation, parent) and (id, title) rows.

    Repeated anchors add up. A failure leaves a partial file, so pass a path from `atomic_path`.
    """
    with connect(path) as database:
        database.executescript(_STAGING + _SCHEMA)
        database.executemany("INSERT INTO new_edges VALUES (?, ?, ?)", edges)
        database.executemany("INSERT INTO new_titles VALUES (?, ?)", titles)
        normalized = ((normalize_anchor(anchor), entity, count) for anchor, entity, count in anchors)
        database.executemany("INSERT INTO new_anchors VALUES (?, ?, ?)", normalized)
        database.executescript(_FILL)
        return size_of(database)


def add_examples_table(database: sqlite3.Connection) -> None:
    """Only this makes a file format 2. Until then, earlier releases and their checkpoints' own code can open it."""
    database.execute(_EXAMPLES)
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def size_of(database: sqlite3.Connection) -> Size:
    return Size(*(database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in Size._fields))


@contextmanager
def connect(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection for writing, which commits on success."""
    try:
        with closing(sqlite3.connect(path)) as database, database:
            yield database
    except sqlite3.OperationalError as error:
        if reason := full_disk_reason(error):
            raise FullDiskError(path, reason) from error
        raise InputError(f"{path.name} cannot be written: {error}. Check its permissions and other writers.") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path.name} is damaged: {error}. Copy or build it again.") from None
