"""The index's tables in SQLite, which updates them in place."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from .entries import Entry
from .terms import stem

FORMAT_VERSION = 4  # Raise it when the tables, the passages or the terms change.

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS documents (
        id INTEGER PRIMARY KEY, key BLOB UNIQUE, stamp TEXT, sentences INTEGER, characters INTEGER, problem TEXT
    );
    CREATE TABLE IF NOT EXISTS passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER, offset INTEGER, is_english INTEGER, vector_key BLOB,
        content BLOB
    );
    CREATE INDEX IF NOT EXISTS passages_in_order ON passages (document, offset);
    CREATE INDEX IF NOT EXISTS passages_by_language ON passages (is_english);
    CREATE INDEX IF NOT EXISTS passages_by_vector ON passages (vector_key);
    CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
    CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5(terms, content='', tokenize=ascii);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5vocab(postings, row);
    CREATE TABLE IF NOT EXISTS dense.vectors (key BLOB, encoder TEXT, content BLOB, PRIMARY KEY (key, encoder));
    CREATE TABLE IF NOT EXISTS dense.codes (passage INTEGER, shelf TEXT, bits BLOB, PRIMARY KEY (passage, shelf));
    CREATE INDEX IF NOT EXISTS dense.codes_by_shelf ON codes (shelf, passage);
"""
_ANY_NAME = "surrogatepass"  # A file's name need not be valid Unicode.
_ENTRIES = "SELECT p.id, d.key, p.content FROM passages p JOIN documents d ON d.id = p.document"


class Record(NamedTuple):
    signature: str  # stored as `stamp`
    sentences: int
    characters: int
    problem: str  # why a document has no sentences, or else which of its parts could not be read


class Store:
    """Text in one file and vectors in another, so that erasing text need not rewrite the vectors. Or both in memory."""

    def __init__(self, folder: Path | None) -> None:
        text, dense = (str(folder / name) if folder else ":memory:" for name in ("text.sqlite", "vectors.sqlite"))
        self._db = sqlite3.connect(text, timeout=120, isolation_level=None, check_same_thread=False)
        try:
            self._db.execute("ATTACH ? AS dense", (dense,))
            self._db.executescript(f"PRAGMA secure_delete = ON; BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
            if self.rows("PRAGMA main.quick_check(1)") != [("ok",)]:
                raise sqlite3.DatabaseError("it is damaged")
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def rows(self, query: str, *values: Any) -> list[Any]:
        return self._db.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Other processes wait with their changes until it ends."""
        self._db.execute("BEGIN")
        with self._db:
            self.rows("SELECT 1 FROM facts")
            yield

    def data_version(self) -> int:
        """Changes when another connection has changed the documents."""
        return self.rows("PRAGMA main.data_version")[0][0]

    def records(self) -> dict[str, Record]:
        rows = self.rows("SELECT key, stamp, sentences, characters, problem FROM documents")
        return {
            key.decode(errors=_ANY_NAME): Record._make([*facts, json.loads(problem)]) for key, *facts, problem in rows
        }

    def passage_count(self, is_english: bool, after: int = 0) -> int:
        return self.rows("SELECT count(*) FROM passages WHERE is_english = ? AND id > ?", is_english, after)[0][0]

    def entries(self, numbers: Iterable[int]) -> list[Entry]:
        return self._entries("WHERE p.id IN (SELECT value FROM json_each(?))", json.dumps([*numbers]))

    def entries_after(self, number: int, is_english: bool, limit: int) -> list[Entry]:
        return self._entries("WHERE p.id > ? AND p.is_english = ? ORDER BY p.id LIMIT ?", number, is_english, limit)

    def entries_between(self, key: str, start: int, end: int) -> list[Entry]:
        """Those whose stretches cover a document's characters from `start` to `end`."""
        first = "SELECT max(offset) FROM passages WHERE document = d.id AND offset <= ?"
        clause = f"WHERE d.key = ? AND p.offset >= ({first}) AND p.offset < ? ORDER BY p.id"
        return self._entries(clause, key.encode(errors=_ANY_NAME), start, end)

    def add(self, key: str, record: Record, entries: Iterable[Entry]) -> None:
        """In place of any document of that key."""
        self.remove(key)
        values = key.encode(errors=_ANY_NAME), *record[:-1], json.dumps(record.problem)
        document = self._db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
        counts = Counter[str]()
        for entry in entries:
            row = document, entry.offset, entry.passage.is_english, entry.vector_key, entry.pack()
            number = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            counts.update(words := entry.words)
            self._db.execute("INSERT INTO postings (rowid, terms) VALUES (?, ?)", (number, _terms(entry, words)))
        upsert = "INSERT INTO words VALUES (?, ?) ON CONFLICT (word) DO UPDATE SET count = count + excluded.count"
        self._db.executemany(upsert, counts.items())

    def remove(self, key: str) -> None:
        """Its text stays in the file's free pages until `purge_deleted_text`."""
        for (document,) in self.rows("SELECT id FROM documents WHERE key = ?", key.encode(errors=_ANY_NAME)):
            counts = Counter[str]()
            for number, content in self.rows("SELECT id, content FROM passages WHERE document = ?", document):
                entry = Entry.unpack(number, key, content)
                counts.update(words := entry.words)
                self.rows(
                    "INSERT INTO postings (postings, rowid, terms) VALUES ('delete', ?, ?)",
                    number,
                    _terms(entry, words),
                )
                self.rows("DELETE FROM codes WHERE passage = ?", number)
            self._db.executemany("UPDATE words SET count = count - ?2 WHERE word = ?1", counts.items())
            self._db.executemany("DELETE FROM words WHERE word = ? AND count <= 0", zip(counts))
            self.rows("DELETE FROM passages WHERE document = ?", document)
            self.rows("DELETE FROM documents WHERE id = ?", document)
            self.rows("REPLACE INTO facts VALUES ('has traces', '')")

    def purge_deleted_text(self) -> None:
        """FTS5 keeps deleted terms until it merges its segments, and SQLite keeps copies of moved rows in its pages."""
        if self.rows("SELECT 1 FROM facts WHERE name = 'has traces'"):
            with self.transaction():
                unused = "SELECT key FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE vector_key = key)"
                self.rows(f"DELETE FROM vectors WHERE key IN ({unused})")
                self.rows("INSERT INTO postings (postings) VALUES ('optimize')")
            self.rows("VACUUM")
            self.rows("DELETE FROM facts WHERE name = 'has traces'")

    def frequency(self, term: str) -> int:
        """How many passages hold the term."""
        return sum(count for (count,) in self.rows("SELECT doc FROM terms WHERE term = ?", term))

    def best_by_bm25(self, terms: Sequence[str], count: int, all_terms: bool = False) -> list[int]:
        match = (" AND " if all_terms else " OR ").join(f'"{term}"' for term in terms)  # A term holds no quote.
        query = "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rank LIMIT ?"
        return [number for (number,) in self.rows(query, match, count)] if terms else []

    def words_starting(self, letter: str, shortest: int, longest: int) -> dict[str, int]:
        query = "SELECT word, count FROM words WHERE word >= ? AND word < ? AND length(word) BETWEEN ? AND ?"
        return dict(self.rows(query, letter, chr(ord(letter) + 1), shortest, longest))

    def _entries(self, clause: str, *values: Any) -> list[Entry]:
        rows = self.rows(f"{_ENTRIES} {clause}", *values)
        return [Entry.unpack(number, key.decode(errors=_ANY_NAME), content) for number, key, content in rows]


def _terms(entry: Entry, words: Iterable[str]) -> str:
    return " ".join(map(stem, words) if entry.passage.is_english else entry.terms(entry.indexed_text))
