"""Embeddings of passages and their sentences: int8 on disk, and one bit a dimension in memory for the search."""

import json
from collections.abc import Sequence

import numpy as np

from ..networks import Encoder
from .entries import Entry
from .store import Store

SHORTLIST = 256  # vectors that are nearest by their bits, whose passages are then compared exactly


class Vectors:
    """A shelf's passages are embedded in the order of their ids, so the last id with a code tells where to resume."""

    def __init__(self, store: Store, is_english: bool, encoder: Encoder) -> None:
        self._store, self._is_english, self._encoder, self._size = store, is_english, encoder, encoder.size
        self._shelf = f"{'english' if is_english else 'other'} {encoder.fingerprint}"
        self._codes = np.zeros((-(-self._size // 64), 0), np.uint64)  # (64 dimensions, vectors)
        self._owners = np.zeros(0, np.int64)

    def pending(self) -> int:
        """How many passages have yet to be embedded."""
        return self._store.passage_count(self._is_english, after=self._last_embedded())

    def embed_next(self, count: int) -> int:
        """Embed and store up to `count` more passages, and say how many there were."""
        entries = self._store.entries_after(self._last_embedded(), self._is_english, count)
        if not entries:
            return 0
        vectors = self._stored([entry.id for entry in entries])
        vectors |= self._embed([entry for entry in entries if entry.id not in vectors])
        with self._store.transaction():
            for entry in entries:
                # Another process may have removed the passage meanwhile.
                still_there, own = "FROM passages WHERE id = ?", vectors[entry.id]
                whole, bits = (self._encoder.fingerprint, own.tobytes()), (self._shelf, _bits(own).tobytes())
                self._store.rows(
                    f"INSERT OR IGNORE INTO vectors SELECT vector_key, ?, ? {still_there}", *whole, entry.id
                )
                self._store.rows(f"INSERT OR IGNORE INTO codes SELECT id, ?, ? {still_there}", *bits, entry.id)
        return len(entries)

    def of(self, entries: Sequence[Entry], max_new: int) -> dict[int, np.ndarray]:
        """By id, `(1 + sentences, hidden)`. Of those that are not stored yet, the first `max_new` are embedded."""
        vectors = self._stored([entry.id for entry in entries])
        vectors |= self._embed([entry for entry in entries if entry.id not in vectors][:max_new])
        return {number: _unit(own) for number, own in vectors.items()}

    def nearest(self, vector: np.ndarray, count: int) -> list[int]:
        """The ids of the passages that are nearest, as a whole and in their nearest sentence."""
        self._load_new_codes()
        distances = np.zeros(len(self._owners), np.uint16)
        for codes, bits in zip(self._codes, _bits(vector[None])[0], strict=True):
            distances += np.bitwise_count(codes ^ bits)
        owners = self._owners
        if len(owners) > SHORTLIST:
            owners = owners[np.argpartition(distances, SHORTLIST)[:SHORTLIST]]
        cosines = {number: _unit(own) @ vector for number, own in self._stored(np.unique(owners).tolist()).items()}
        return sorted(cosines, key=lambda number: -cosines[number][0] - cosines[number][1:].max())[:count]

    def _last_embedded(self) -> int:
        return self._store.rows("SELECT max(passage) FROM codes WHERE shelf = ?", self._shelf)[0][0] or 0

    def _stored(self, numbers: list[int]) -> dict[int, np.ndarray]:
        query = """
            SELECT p.id, v.content FROM passages p JOIN vectors v ON v.key = p.vector_key AND v.encoder = ?
            WHERE p.id IN (SELECT value FROM json_each(?))
        """
        rows = self._store.rows(query, self._encoder.fingerprint, json.dumps(numbers))
        return {number: np.frombuffer(content, np.int8).reshape(-1, self._size) for number, content in rows}

    def _embed(self, entries: Sequence[Entry]) -> dict[int, np.ndarray]:
        if not entries:
            return {}
        texts = [entry.embedded_texts for entry in entries]
        vectors = self._encoder([text for own in texts for text in own])
        vectors = np.rint(127 * vectors / np.abs(vectors).max(1, keepdims=True).clip(1e-9)).astype(np.int8)
        parts = np.split(vectors, np.cumsum([*map(len, texts)])[:-1])
        return {entry.id: part for entry, part in zip(entries, parts, strict=True)}

    def _load_new_codes(self) -> None:
        last, width = int(self._owners[-1]) if len(self._owners) else 0, len(self._codes)
        query = "SELECT passage, bits FROM codes WHERE shelf = ? AND passage > ? ORDER BY passage"
        if rows := self._store.rows(query, self._shelf, last):
            numbers, bits = zip(*rows, strict=True)
            codes = np.frombuffer(b"".join(bits), np.uint64).reshape(-1, width).T
            self._codes = np.ascontiguousarray(np.concatenate([self._codes, codes], axis=1))
            self._owners = np.concatenate([self._owners, np.repeat(numbers, [len(own) // 8 // width for own in bits])])


def _bits(vectors: np.ndarray) -> np.ndarray:
    """Each dimension's sign, 64 to a word."""
    signs = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(signs, axis=1).view(np.uint64)


def _unit(vectors: np.ndarray) -> np.ndarray:
    floats = vectors.astype(np.float32)
    return floats / np.linalg.norm(floats, axis=1, keepdims=True).clip(1e-9)
