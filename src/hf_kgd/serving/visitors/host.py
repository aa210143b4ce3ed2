"""What one run of the server holds: the models, the shared documents, and each visitor's uploads."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable
from time import monotonic
from weakref import WeakValueDictionary

from ...assistant.background import in_background
from ...assistant.indexing.sources import Files
from ..errors import LimitError
from . import limits
from .collection import OpenAssistant, is_pdf
from .parsing import parse_upload
from .shared import SharedDocuments
from .uploads import Upload, Uploads, check_name


class Host:
    """Starts loading the models and indexing `files`, and does not wait for either."""

    def __init__(self, load_models: Callable[[], OpenAssistant], files: Files) -> None:
        self.run_id = secrets.token_hex(8)
        self.encoding = files.encoding  # also of the uploads that name none
        self.models = in_background(load_models)
        self.shared = SharedDocuments(self.models, files)
        self.drawing = asyncio.Lock()  # PDFium serves one caller at a time. Waiting here takes no thread.
        self._uploads: dict[str, Uploads] = {}
        self._parsers = asyncio.Semaphore(limits.MAX_PARSERS)
        self._adding = WeakValueDictionary[str, asyncio.Lock]()  # by visitor

    def uploads_of(self, visitor: str) -> Uploads | None:
        """Asking counts as a visit."""
        self.drop_idle()
        if uploads := self._uploads.get(visitor):
            uploads.last_seen = monotonic()
        return uploads

    async def add(self, visitor: str, name: str, content: bytes, encoding: str | None) -> tuple[str, Upload]:
        """Also gives the path that the file goes by. A visitor's files are read in turn."""
        check_name(name)
        digest = hashlib.sha256(content).digest()
        async with self._adding.setdefault(visitor, asyncio.Lock()):
            others = [own.size for own in self._admitted(visitor, name).files.values() if own.digest != digest]
            limits.check_totals(name, len(others) + 1, sum(others) + len(content))
            async with self._parsers:
                document = await parse_upload(name, content, encoding or self.encoding)
            upload = Upload(document, len(content), digest, content if is_pdf(name) else b"")
            uploads = self._admitted(visitor, name)  # Others may have come meanwhile.
            path = uploads.add(upload)
        self._uploads[visitor] = uploads
        self.shared.end_conversations(visitor)
        return path, upload

    def remove(self, visitor: str, path: str) -> None:
        uploads = self._uploads[visitor]
        if len(uploads.files) > 1:
            uploads.remove(path)
        else:
            self.clear(visitor)

    def clear(self, visitor: str) -> None:
        if uploads := self._uploads.pop(visitor, None):
            uploads.stop_indexing()

    def drop_idle(self) -> None:
        oldest = monotonic() - limits.IDLE_SECONDS
        self._uploads = {visitor: own for visitor, own in self._uploads.items() if own.last_seen > oldest}

    def _admitted(self, visitor: str, name: str) -> Uploads:
        """The visitor's uploads, or else empty ones if there is room for another visitor."""
        uploads = self.uploads_of(visitor)
        if not uploads and len(self._uploads) >= limits.MAX_UPLOADERS:
            raise LimitError(
                f"{name} was not added: {limits.MAX_UPLOADERS} visitors hold files, which is the limit. "
                "Have one remove theirs, or restart the server."
            )
        return uploads or Uploads(self.models, visitor)
