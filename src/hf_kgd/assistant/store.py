"""An index on disk: a private folder for each set of paths, replaced whole, and mapped into memory when opened."""

import hashlib
import json
import logging
import os
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from filelock import FileLock

from ..data.atomic import atomic_folder
from ..errors import first_line
from ..presets.merging import cache_folder
from .index import WordIndex

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1  # Raise it when the files, the table's columns or the terms change.


class FileRecord(NamedTuple):
    stamp: str  # changes with the file
    sentences: int
    error: str | None  # why it has none
    warning: str = ""  # names any part that could not be read


class Stored(NamedTuple):
    files: list[FileRecord]
    table: pa.Table
    words: WordIndex
    vectors: np.ndarray | None
    encoder: str | None

    def by_file(self) -> Iterator[tuple[FileRecord, pa.Table]]:
        start = 0
        for record in self.files:
            yield record, self.table.slice(start, record.sentences)
            start += record.sentences


class Store:
    """Whatever goes wrong here costs only time, as the documents can be read again."""

    def __init__(self, paths: Sequence[str | os.PathLike], cache: Path | None = None) -> None:
        cache = cache or cache_folder() / "indexes"
        self._paths = sorted({str(Path(path).absolute()) for path in paths})
        self.folder = cache / f"index-{hashlib.sha256(json.dumps(self._paths).encode()).hexdigest()[:16]}"

    def load(self, settings: dict[str, Any]) -> Stored | None:
        """The index, if it is whole, of this format, and was made with these settings."""
        try:
            if not self.folder.exists():
                return None
            with self._lock():
                return self._load(settings)
        except (OSError, ValueError, KeyError, TypeError) as error:
            logger.warning(f"The index {self.folder} is unusable ({first_line(error)}), so the files are read again.")
            return None

    def save(self, settings: dict[str, Any], stored: Stored) -> None:
        try:
            with self._lock():
                self._sweep()
                with atomic_folder(self.folder) as folder:
                    self._write(folder, settings, stored)
        except OSError as error:
            logger.warning(f"The index was not stored ({first_line(error)}), so the next start reads the files again.")

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _lock(self) -> FileLock:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder.parent / "index.lock")

    def _load(self, settings: dict[str, Any]) -> Stored | None:
        folder = self.folder
        header = json.loads((folder / "index.json").read_bytes())
        if header["version"] != FORMAT_VERSION:
            raise ValueError(f"it has format {header['version']}, and this hf-kgd uses {FORMAT_VERSION}")
        if header["settings"] != settings:
            return None
        if header["checksums"] != _checksums(folder):
            raise ValueError("it is damaged")
        files = [FileRecord(*record) for record in json.loads((folder / "files.json").read_bytes())]
        table = pa.ipc.open_file(pa.memory_map(str(folder / "sentences.arrow"))).read_all()
        vectors = np.load(folder / "vectors.npy") if (folder / "vectors.npy").exists() else None
        return Stored(files, table, WordIndex.load(folder), vectors, header["encoder"])

    def _write(self, folder: Path, settings: dict[str, Any], stored: Stored) -> None:
        folder.mkdir(mode=0o700)
        (folder / "files.json").write_text(json.dumps(stored.files))
        with pa.ipc.new_file(str(folder / "sentences.arrow"), stored.table.schema) as writer:
            writer.write_table(stored.table)
        stored.words.save(folder)
        if stored.vectors is not None:
            np.save(folder / "vectors.npy", stored.vectors)
        header = {"version": FORMAT_VERSION, "paths": self._paths, "settings": settings, "encoder": stored.encoder}
        (folder / "index.json").write_text(json.dumps(header | {"checksums": _checksums(folder)}))
        for file in _files(folder):
            file.chmod(0o600)

    def _sweep(self) -> None:
        """Remove what a killed run left, and the indexes of paths that are gone, so that their text goes too."""
        for abandoned in self.folder.parent.glob(".index-*.partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        for header in self.folder.parent.glob(f"index-{'[0-9a-f]' * 16}/index.json"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                if not all(Path(path).exists() for path in json.loads(header.read_bytes())["paths"]):
                    shutil.rmtree(header.parent)


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _checksums(folder: Path) -> dict[str, int]:
    checksums = {}
    for file in set(_files(folder)) - {folder / "index.json"}:
        with pa.memory_map(str(file)) as content:
            checksums[file.relative_to(folder).as_posix()] = zlib.crc32(content.read_buffer())
    return checksums
