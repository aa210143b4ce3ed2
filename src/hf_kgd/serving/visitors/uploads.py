"""One visitor's own files. They are held in memory, so their names never reach the file system."""

import re
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePosixPath
from time import monotonic
from typing import TYPE_CHECKING

from ...assistant.background import in_background
from ...assistant.indexing.progress import Progress, Stage
from ...assistant.indexing.sources import Parsed
from ...documents.reading import Document
from ...errors import InputError
from ..errors import NotFoundError
from . import limits
from .collection import Collection, OpenAssistant

if TYPE_CHECKING:
    from ...assistant.assistant import Assistant

_NO_FILE_NAME = re.compile(r"\A\.*\Z|[/\\\x00-\x1f]")


@dataclass(frozen=True)
class Upload:
    document: Document
    size: int
    digest: bytes
    pdf: bytes  # A PDF is kept for the pictures of its pages. Of other files only the text is.


def check_name(name: str) -> None:
    if _NO_FILE_NAME.search(name):
        raise InputError(f"{name!r} is not the name of a file. Give one such as notes.txt, with no folder.")


class _StoppableProgress(Progress):
    """Indexing reports here after each step, so this is where it can be ended."""

    is_stopped = False

    def advance(self, stage: Stage, count: int) -> None:
        if self.is_stopped and not self.in_background:  # A background job ends with its assistant.
            raise InputError("they were removed")
        super().advance(stage, count)


class Uploads(Collection):
    """Each change is indexed behind the request that made it."""

    progress: _StoppableProgress

    def __init__(self, models: Future[OpenAssistant], visitor: str) -> None:
        super().__init__(_StoppableProgress())
        self.files: dict[str, Upload] = {}
        self.last_seen = monotonic()
        self._models, self._visitor = models, visitor
        self._source = Parsed()

    def document(self, path: str) -> Document:
        return self._upload(path).document

    def pdf(self, path: str) -> bytes:
        return self._upload(path).pdf

    def add(self, upload: Upload) -> str:
        """Gives its path, which is numbered if another file has its name. The same file is not added twice."""
        name = PurePosixPath(upload.document.path)
        numbered = (str(name) if number == 1 else f"{name.stem} ({number}){name.suffix}" for number in count(1))
        for path in numbered:
            if not (other := self.files.get(path)):
                break
            if (other.digest, other.document.text) == (upload.digest, upload.document.text):
                return path
        uploads = [*self.files.values(), upload]
        characters = sum(len(own.document.text) for own in uploads)
        limits.check_totals(str(name), len(uploads), sum(own.size for own in uploads), characters)
        self._change(self.files | {path: replace(upload, document=replace(upload.document, path=path))})
        return path

    def remove(self, path: str) -> None:
        """Not the last one, since an index cannot be empty. The whole collection is dropped instead."""
        self._change({known: upload for known, upload in self.files.items() if known != path})

    def stop_indexing(self) -> None:
        self.progress.is_stopped = True

    def _upload(self, path: str) -> Upload:
        if upload := self.files.get(path):
            return upload
        raise NotFoundError(f"{path} has been removed.")

    def _change(self, files: dict[str, Upload]) -> None:
        earlier = self.assistant if self.files else None
        self.files, self._source.documents = files, {path: upload.document for path, upload in files.items()}
        self.end_conversations(self._visitor)
        self.assistant = in_background(lambda: self._index(earlier))

    def _index(self, earlier: "Future[Assistant] | None") -> "Assistant":
        if earlier is None or earlier.exception():
            return self._models.result()(self._source, wait=False, progress=self.progress)
        assistant = earlier.result()
        assistant.refresh()
        return assistant
