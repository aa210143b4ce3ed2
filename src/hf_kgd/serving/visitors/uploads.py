"""One visitor's own files. They are held in memory, so their names never reach the file system."""

import hashlib
import re
from concurrent.futures import Future
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePosixPath
from time import monotonic
from typing import TYPE_CHECKING

from ...assistant.background import in_background
from ...assistant.indexing.sources import Parsed
from ...documents.reading import Document, parse_document
from ...errors import InputError
from ..errors import LimitError
from . import limits
from .collection import Collection, OpenAssistant, is_pdf

if TYPE_CHECKING:
    from ...assistant.assistant import Assistant

_NO_FILE_NAME = re.compile(r"\A\.*\Z|[/\\\x00-\x1f]")


@dataclass(frozen=True)
class Upload:
    document: Document
    size: int
    digest: bytes
    pdf: bytes  # A PDF is kept for the pictures of its pages. Of other files only the text is.

    @classmethod
    def read(cls, name: str, content: bytes, encoding: str | None) -> "Upload":
        if _NO_FILE_NAME.search(name):
            raise InputError(f"{name!r} is not the name of a file. Give one such as notes.txt, with no folder.")
        document = parse_document(name, content, encoding)
        return cls(document, len(content), hashlib.sha256(content).digest(), content if is_pdf(name) else b"")


class Uploads(Collection):
    """Each change is indexed behind the request that made it."""

    def __init__(self, models: Future[OpenAssistant], visitor: str) -> None:
        super().__init__()
        self.files: dict[str, Upload] = {}
        self.last_seen = monotonic()
        self._models, self._visitor = models, visitor
        self._source = Parsed()

    def document(self, path: str) -> Document:
        return self.files[path].document

    def pdf(self, path: str) -> bytes:
        return self.files[path].pdf

    def add(self, upload: Upload) -> str:
        """Gives its path, which is numbered if another file has its name. The same file is not added twice."""
        name = PurePosixPath(upload.document.path)
        numbered = (str(name) if number == 1 else f"{name.stem} ({number}){name.suffix}" for number in count(1))
        for path in numbered:
            if not (other := self.files.get(path)):
                break
            if (other.digest, other.document.text) == (upload.digest, upload.document.text):
                return path
        self._check_room(upload)
        self._change(self.files | {path: replace(upload, document=replace(upload.document, path=path))})
        return path

    def remove(self, path: str) -> None:
        """Not the last one, since an index cannot be empty. The whole collection is dropped instead."""
        self._change({known: upload for known, upload in self.files.items() if known != path})

    def _check_room(self, upload: Upload) -> None:
        uploads = [*self.files.values(), upload]
        for needed, limit, words in (
            (len(uploads), limits.MAX_FILES, f"{limits.MAX_FILES} files"),
            (sum(own.size for own in uploads), limits.MAX_BYTES, f"{limits.MAX_BYTES / 1e6:g} MB"),
            (
                sum(len(own.document.text) for own in uploads),
                limits.MAX_CHARACTERS,
                f"{limits.MAX_CHARACTERS:,} characters of text",
            ),
        ):
            if needed > limit:
                raise LimitError(
                    f"{upload.document.path} would take your uploads past the limit of {words}. "
                    "Remove some, or name it to hf-kgd serve."
                )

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
