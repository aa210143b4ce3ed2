"""Users' files as a `Library`. A file that has not changed since the index was stored is not read again."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from ..documents.reading import EXTRACTED_SUFFIXES, READER_VERSION, check_encoding, find_files, read_document
from ..errors import InputError
from .encoders import Encoders
from .index import SCHEMA, Entries, WordIndex, tabulate
from .retrieval import SMALL_LIBRARY, Library
from .store import FileRecord, Store, Stored

logger = logging.getLogger(__name__)

MAX_TEXT_BYTES = 300_000_000
MAX_SENTENCES = 2_000_000
MAX_EMBEDDED = 5_000  # sentences. Embedding more would hold up the first start by minutes.


class Corpus:
    """The files under `paths`. Making one checks their size, and reads none."""

    def __init__(self, paths: Sequence[str | os.PathLike], encoding: str, store: Store | None) -> None:
        check_encoding(encoding)
        self._files, self._encoding, self._store = find_files(paths), encoding, store
        self._stamps = [_stamp(file) for file in self._files]
        self.skipped: list[str] = []
        # The size of the other kinds says little about their text, which is counted as it is read.
        plain = [file for file in self._files if file.suffix.lower() not in EXTRACTED_SUFFIXES]
        _check_size(sum(file.stat().st_size for file in plain), 0)

    def open(self, encoders: Encoders) -> Library:
        settings = {"reader": READER_VERSION, "encoding": self._encoding}
        encoder = encoders.fingerprint if encoders.can_embed else None
        old = self._store.load(settings) if self._store else None
        self._repeat_warnings(old)
        if old and [record.stamp for record in old.files] == self._stamps and old.encoder == encoder:
            return self._library(old.files, old.table, old.words, old.vectors)

        records, table = self._read(old)
        if self._store and not len(table):
            self._store.remove()
        library = self._library(records, table)
        if encoder and SMALL_LIBRARY < len(table) <= MAX_EMBEDDED:
            library.vectors = _embed(library.entries, encoders, old if old and old.encoder == encoder else None)
        if self._store:
            self._store.save(settings, Stored(records, table, library.words, library.vectors, encoder))
        return library

    def _repeat_warnings(self, old: Stored | None) -> None:
        """Reading a file names its unread parts. They are still missing when the file is not read again."""
        warnings = {record.stamp: record.warning for record in old.files} if old else {}
        for file, stamp in zip(self._files, self._stamps, strict=True):
            if warning := warnings.get(stamp):
                logger.warning(f"{file}: {warning}")

    def _library(
        self,
        records: list[FileRecord],
        table: pa.Table,
        words: WordIndex | None = None,
        vectors: np.ndarray | None = None,
    ) -> Library:
        self.skipped = [record.error for record in records if record.error]
        for error in self.skipped if len(table) else self.skipped[:-1]:
            logger.warning(f"Skipped a file. {error}")
        if not len(table):
            raise InputError(self.skipped[-1])
        paths = [str(file) for file, record in zip(self._files, records, strict=True) if record.sentences]
        entries = Entries(table, paths, [record.sentences for record in records if record.sentences])
        return Library.from_index(entries, words or WordIndex.build(entries), vectors)

    def _read(self, old: Stored | None) -> tuple[list[FileRecord], pa.Table]:
        kept = {record.stamp: (record, rows) for record, rows in old.by_file()} if old else {}
        records, tables, size, sentences = [], [], 0, 0
        for file, stamp in zip(
            tqdm(self._files, "Reading", unit="file", delay=2, leave=False), self._stamps, strict=True
        ):
            record, rows = kept.get(stamp) or self._read_file(file, stamp)
            records.append(record)
            tables.append(rows)
            size, sentences = size + (rows["end"][-1].as_py() if len(rows) else 0), sentences + len(rows)
            _check_size(size, sentences)
        return records, pa.concat_tables(tables).combine_chunks()

    def _read_file(self, file: Path, stamp: str) -> tuple[FileRecord, pa.Table]:
        try:
            document = read_document(file, self._encoding)
        except InputError as error:
            return FileRecord(stamp, 0, str(error)), SCHEMA.empty_table()
        return FileRecord(stamp, len(document.sentences), None, document.warning), tabulate(document)


def _stamp(file: Path) -> str:
    """The time of the last change of status also catches a copy that keeps the size and the date."""
    status = file.stat()
    return f"{file.absolute()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _check_size(text_bytes: int, sentences: int) -> None:
    if text_bytes > MAX_TEXT_BYTES or sentences > MAX_SENTENCES:
        limit = (
            f"{MAX_SENTENCES:,} sentences" if sentences > MAX_SENTENCES else f"{MAX_TEXT_BYTES / 1e6:.0f} MB of text"
        )
        raise InputError(f"The documents hold more than the limit of {limit}. Name fewer files, or a smaller folder.")


def _embed(entries: Entries, encoders: Encoders, old: Stored | None) -> np.ndarray:
    known = {}
    if old and old.vectors is not None:
        known = dict(zip(old.table["plain"].to_pylist(), old.vectors, strict=True))
    texts = entries.table["plain"].to_pylist()
    new = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
    for start in tqdm(range(0, len(new), 100), "Embedding", unit_scale=100, unit="sentence", delay=2, leave=False):
        known.update(zip(new[start : start + 100], encoders.embed(new[start : start + 100]), strict=True))
    return np.stack([known[text] for text in texts])
