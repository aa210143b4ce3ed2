"""The files and folders that the command names, which every visitor may ask about and none may change."""

import os
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path

from ...assistant.background import in_background
from ...assistant.indexing.progress import Progress
from ...assistant.indexing.sources import Files
from ...documents.reading import Document
from ...errors import InputError
from ..errors import NotFoundError
from ..results import as_unicode
from .collection import Collection, OpenAssistant


class SharedDocuments(Collection):
    """All methods that read documents wait for the index, so call them in a thread."""

    def __init__(self, models: Future[OpenAssistant], files: Files) -> None:
        super().__init__(Progress())
        self.roots = list(files.roots.values())
        self.assistant = in_background(lambda: models.result()(files, wait=False, progress=self.progress))
        self._shown = lru_cache(maxsize=1 << 17)(self._from_its_root)
        self._indexed: dict[str, str] = {}  # by shown path. Asking the index means a wait while it is being built.
        # A reader who scrolls asks for one document again and again.
        self._document = lru_cache(maxsize=4)(lambda file, signature: self.assistant.result().document(file))

    def shown_path(self, indexed: str) -> str:
        return self._shown(indexed)

    def listing(self) -> tuple[list[str], list[str]]:
        """The documents' paths as they are now, and why each other file was left out."""
        assistant = self.assistant.result()
        assistant.refresh()
        return [*map(self._shown, assistant.paths)], [*map(self._without_folders, assistant.skipped)]

    def document(self, path: str) -> Document:
        file = self._file(path)
        try:
            status = file.stat()
            return self._document(str(file), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except (InputError, OSError):
            raise _gone(path) from None

    def pdf(self, path: str) -> bytes:
        try:
            return self._file(path).read_bytes()
        except OSError:
            raise _gone(path) from None

    def _file(self, path: str) -> Path:
        if not (indexed := self._indexed.get(path)):
            self._indexed = known = {self._shown(own): own for own in self.assistant.result().paths}
            if not (indexed := known.get(path)):
                raise NotFoundError(f"{path} is not among the documents. Give a `path` of a reply, or of the list.")
        return Path(indexed)

    def _from_its_root(self, indexed: str) -> str:
        """From the folder that was named, so that visitors do not learn where that lies."""
        file = Path(indexed)
        root = next(root for root in self.roots if file.is_relative_to(root))
        return as_unicode(str(file if self._has_namesake(root) else file.relative_to(root.parent)))

    def _has_namesake(self, root: Path) -> bool:
        """The current folder has no name, so the paths of its documents start with their own."""
        others = (other for other in self.roots if other != root)
        return any(other.name == root.name if other.name else (other / root.name).exists() for other in others)

    def _without_folders(self, message: str) -> str:
        for root in self.roots:
            message = message.removeprefix(f"{root.absolute().parent}{os.sep}")
        return as_unicode(message)


def _gone(path: str) -> NotFoundError:
    return NotFoundError(f"{path} has been removed, or can no longer be read.")
