"""An index that is updated as its documents change."""

import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from threading import RLock
from time import monotonic
from typing import Any, TypeVar

from tqdm import tqdm

from ...documents.reading import READER_VERSION, Document
from ...errors import InputError, first_line
from ..networks import Encoder
from .cache import Cache
from .entries import Entry, entries_of
from .progress import Progress
from .shelf import Shelf
from .sources import MAX_TEXT_BYTES, Listing, Source, check_size
from .store import Record, Store
from .terms import STEMMER_VERSION

logger = logging.getLogger(__name__)

_SECONDS_PER_COMMIT = 2.0  # the most work that a killed process loses

Result = TypeVar("Result")


class Index:
    """A BM25 and a vector index of passages. After `update`, new passages still need `embed_next`."""

    def __init__(
        self,
        source: Source,
        encoder: Encoder,
        cache: Cache | None = None,
        settings: Mapping[str, Any] = {},
        progress: Progress | None = None,
    ) -> None:
        self._source, self._cache = source, cache
        self.progress = progress or Progress()
        self.lock = RLock()  # for the conversations that share the index, and its background embedding
        self.listings: dict[str, Listing] = {}
        versions = {"reader": READER_VERSION, "stemmer": STEMMER_VERSION, "encoder": encoder.fingerprint}
        self._shelves: list[Shelf] = []
        self._use(cache.open({**settings, **versions}) if cache else Store(None))
        stored = self._records
        self.with_memory_fallback(self.update)
        if not self.size:
            self.store.close()
            if cache:
                cache.remove()
            raise InputError(self.skipped[-1])
        for key, record in self._records.items():  # What was left out is still missing when a file is not read again.
            if record.problem and record == stored.get(key):
                logger.warning(f"{key}: {record.problem}" if record.sentences else f"Skipped a file. {record.problem}")

    @property
    def paths(self) -> list[str]:
        return [listing.path for key, listing in self.listings.items() if self._records[key].sentences]

    @property
    def skipped(self) -> list[str]:
        return [self._records[key].problem for key in self.listings if not self._records[key].sentences]

    def with_memory_fallback(self, work: Callable[[], Result]) -> Result:
        """Run `work`. If the stored index fails, rebuild it in memory and run `work` again."""
        try:
            return work()
        except (sqlite3.DatabaseError, zlib.error) as error:
            if self._cache is None:
                raise
            logger.warning(f"The index {self._cache.folder} failed ({first_line(error)}), so the files are read again.")
        self.store.close()
        self._cache.remove()
        self._cache = None
        self._use(Store(None))
        self.update()
        return work()

    def in_snapshot(self, work: Callable[[], Result]) -> Result:
        """Run `work` in a read transaction, so that other processes cannot change the index meanwhile."""
        with self.store.snapshot():
            if self.store.data_version() != self._data_version:
                self._reload()
                self.listings = {key: listing for key, listing in self.listings.items() if key in self._records}
            return work()

    def update(self) -> None:
        """Read the documents that are new or changed, and erase those that are gone."""
        listings = self._source.scan()
        if self.store.data_version() != self._data_version:
            self._reload()
        signatures = {key: record.signature for key, record in self._records.items()}
        changed = [key for key, listing in listings.items() if listing.signature != signatures.get(key)]
        gone, failures = signatures.keys() - listings.keys(), []
        try:
            if changed or gone:
                check_size(sum(listing.size for listing in listings.values() if listing.has_lines))
                with self.store.transaction():
                    for key in gone:
                        self.store.remove(key)
                failures = self._read(changed, listings)
        finally:
            self.progress.expect("reading", 0)
            self.store.purge_deleted_text()
            if changed or gone:
                self._reload()
        for failure in failures if self.size or self.listings else failures[:-1]:  # The last one becomes the error.
            logger.warning(f"Skipped a file. {failure}")
        self.listings = {key: listing for key, listing in listings.items() if key in self._records}

    def entries(self, numbers: Iterable[int]) -> list[Entry]:
        """In the order given, without those that no longer exist."""
        return [entry for number in numbers for entry in self._entry(number)]

    def neighbours(self, entry: Entry, before: int, after: int) -> list[Entry]:
        """The passage among those around it in its document."""
        around = self.entries(range(entry.id - before, entry.id + after + 1))
        return [other for other in around if other.document == entry.document]

    def key_of(self, path: str) -> str:
        for key, listing in self.listings.items():
            if listing.path == path and self._records[key].sentences:
                return key
        raise InputError(f"{path} is not among the documents. Give a `path` of a reply or of a search.")

    def text(self, key: str, start: int, end: int) -> str:
        start, end = (min(max(offset, 0), MAX_TEXT_BYTES) for offset in (start, end))
        entries = self.store.entries_between(key, start, max(start, end))
        offset = entries[0].offset if entries else 0
        return "".join(entry.raw_text for entry in entries)[start - offset : end - offset]

    def document(self, key: str) -> Document:
        """Put together from its passages, since reading a scanned PDF again would take minutes."""
        entries = self.store.entries_between(key, 0, MAX_TEXT_BYTES)
        return Document(
            path=self.listings[key].path,
            text="".join(entry.raw_text for entry in entries),
            sentences=[node.sentence for entry in entries for node in entry.passage.nodes],
            headings=[heading for entry in entries for heading in entry.headings],
            warning=self._records[key].problem,
        )

    def open_shelf(self, is_english: bool, encoder: Encoder) -> Shelf:
        """From now on it is kept up to date, and its passages are embedded."""
        self._shelves.append(shelf := self.with_memory_fallback(lambda: Shelf(self.store, is_english, encoder)))
        return shelf

    def pending(self) -> tuple[int, int]:
        """How many passages the shelves have yet to embed, and how many they hold."""
        return sum(own.vectors.pending() for own in self._shelves), sum(own.size for own in self._shelves)

    def embed_next(self, count: int) -> int:
        """Embed up to `count` more passages, and say how many there were. The smallest shelf goes first."""
        shelves = sorted(self._shelves, key=lambda shelf: shelf.size)
        return next(filter(None, (shelf.vectors.embed_next(count) for shelf in shelves)), 0)

    def _use(self, store: Store) -> None:
        self.store = store
        self._reload()

    def _reload(self) -> None:
        store = self.store
        self._data_version, self._records = store.data_version(), store.records()
        self.size = store.passage_count(is_english=True) + store.passage_count(is_english=False)
        for shelf in self._shelves:
            shelf.reload(store)
        self._entry = lru_cache(maxsize=1 << 11)(lambda number: store.entries([number]))

    def _read(self, keys: list[str], listings: dict[str, Listing]) -> list[str]:
        """Gives the reasons why some could not be read."""
        kept = [self._records[key] for key in (listings.keys() - keys)]
        characters, sentences = sum(own.characters for own in kept), sum(own.sentences for own in kept)
        failures, batch, last_commit = [], [], monotonic()
        self.progress.expect("reading", len(keys))
        for key in tqdm(keys, "Reading", unit="file", delay=2, leave=False):
            record, entries = self._read_one(key, listings[key].signature)
            characters, sentences = characters + record.characters, sentences + record.sentences
            check_size(characters, sentences)
            self.progress.advance("reading", 1)
            batch.append((key, record, entries))
            failures += [] if record.sentences else [record.problem]
            if key == keys[-1] or monotonic() - last_commit > _SECONDS_PER_COMMIT:
                with self.store.transaction():
                    for document in batch:
                        self.store.add(*document)
                batch, last_commit = [], monotonic()
        return failures

    def _read_one(self, key: str, signature: str) -> tuple[Record, Iterable[Entry]]:
        try:
            document = self._source.read(key)
        except InputError as error:
            return Record(signature, 0, 0, str(error)), []
        record = Record(signature, len(document.sentences), len(document.text), document.warning)
        return record, entries_of(document, self._source.names(key))
