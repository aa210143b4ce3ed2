"""Whole documents, for a reader who wants to see a source in its place."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ...documents.reading import Document
from ...errors import InputError
from .index import Index
from .sources import MAX_TEXT_BYTES, Source

_CACHED_DOCUMENTS = 8  # documents. A scanned PDF takes minutes to read again.


class Indexed(NamedTuple):
    key: str
    signature: str
    document: Document  # without its headings' places, which the index does not keep


class Documents:
    def __init__(self, index: Index, source: Source) -> None:
        self._index = index
        self._read = lru_cache(maxsize=_CACHED_DOCUMENTS)(lambda key, signature: source.read(key))

    def indexed(self, path: str) -> Indexed:
        """Call it with the index's lock held."""
        key = self._index.key_of(path)
        entries = self._index.store.entries_between(key, 0, MAX_TEXT_BYTES)
        text = "".join(entry.raw_text for entry in entries)
        sentences = [node.sentence for entry in entries for node in entry.passage.nodes]
        return Indexed(key, self._index.listings[key].signature, Document(path, text, sentences))

    def whole(self, indexed: Indexed) -> Document:
        """Read again from its source, unless that has just changed: offsets count in the index's text."""
        with suppress(InputError):
            if (document := self._read(indexed.key, indexed.signature)).text == indexed.document.text:
                return replace(document, path=indexed.document.path)
        return indexed.document
