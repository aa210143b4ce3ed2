"""The stored indexes: a private folder for each set of document paths."""

import json
import logging
import os
import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock

from ...data.atomic import atomic_path
from ...errors import first_line
from .location import index_folder, roots_of
from .store import FORMAT_VERSION, Store

logger = logging.getLogger(__name__)

_HEADER = "index.json"


class Cache:
    """No failure here is fatal, because the documents can be indexed again in memory."""

    def __init__(self, paths: Iterable[str | os.PathLike], parent: Path | None = None) -> None:
        roots = roots_of(paths)
        self.folder = index_folder(roots, parent)
        self._parent = self.folder.parent
        self._header: dict[str, Any] = {"version": FORMAT_VERSION, "paths": roots}

    def open(self, settings: dict[str, Any]) -> Store:
        """The stored index if it is intact and has these settings, or else an empty one, if need be in memory."""
        self._header["settings"] = settings
        try:
            self._parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._parent / "index.lock"):
                self._remove_stale_indexes()
                return self._open_stored() or self._create()
        except (OSError, sqlite3.Error) as error:
            logger.warning(f"The index is not stored ({first_line(error)}), so the next start reads the files again.")
            return Store(None)

    def remove(self) -> None:
        """Close the store first. An index that another process has open stays, on Windows."""
        with suppress(OSError):
            _delete(self.folder)

    def _open_stored(self) -> Store | None:
        if not self.folder.exists():
            return None
        try:
            header = json.loads((self.folder / _HEADER).read_bytes())
            if header["version"] != FORMAT_VERSION:
                raise ValueError(f"it has format {header['version']}, and this hf-kgd uses {FORMAT_VERSION}")
            return Store(self.folder) if header == self._header else None
        except sqlite3.OperationalError:  # It is locked or the disk is full, and it may well be intact.
            raise
        except (OSError, ValueError, KeyError, TypeError, sqlite3.DatabaseError) as error:
            logger.warning(f"The index {self.folder} is unusable ({first_line(error)}), so the files are read again.")
            return None

    def _create(self) -> Store:
        if self.folder.exists():
            _delete(self.folder)
        with atomic_path(self.folder) as staging:
            staging.mkdir(mode=0o700)
            (staging / _HEADER).write_text(json.dumps(self._header), encoding="utf-8")
            Store(staging).close()
            for file in staging.iterdir():
                file.chmod(0o600)
        return Store(self.folder)

    def _remove_stale_indexes(self) -> None:
        """Remove what a killed run left, and the indexes of paths that are gone, so that their text goes too."""
        for abandoned in self._parent.glob(".index-*.partial-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        for header in self._parent.glob(f"index-{'[0-9a-f]' * 16}/{_HEADER}"):
            with suppress(OSError, ValueError, KeyError, TypeError):
                if not all(map(os.path.exists, json.loads(header.read_bytes())["paths"])):
                    _delete(header.parent)


def _delete(folder: Path) -> None:
    """All of an index or none of it. Windows cannot delete an open file, nor rename the folder that holds one.

    Deleting in place could take the header and leave the documents' text, which no later cleanup would find.
    """
    renamed = folder.with_name(f".{folder.name}.partial-{uuid4().hex}")
    try:
        folder.rename(renamed)
    except PermissionError as error:
        raise PermissionError(f"{folder} is open in another process, or is read-only") from error
    shutil.rmtree(renamed, ignore_errors=True)
