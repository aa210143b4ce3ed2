"""What one run of the server holds: the models, the shared documents, and each visitor's uploads."""

import secrets
from collections.abc import Callable
from time import monotonic

from ...assistant.background import in_background
from ...assistant.indexing.sources import Files
from ..errors import LimitError
from . import limits
from .collection import OpenAssistant
from .shared import SharedDocuments
from .uploads import Upload, Uploads


class Host:
    """Starts loading the models and indexing `files`, and does not wait for either."""

    def __init__(self, load_models: Callable[[], OpenAssistant], files: Files) -> None:
        self.run_id = secrets.token_hex(8)
        self.encoding = files.encoding  # also of the uploads that name none
        self.models = in_background(load_models)
        self.shared = SharedDocuments(self.models, files)
        self._uploads: dict[str, Uploads] = {}

    def uploads_of(self, visitor: str) -> Uploads | None:
        """Asking counts as a visit."""
        self.drop_idle()
        if uploads := self._uploads.get(visitor):
            uploads.last_seen = monotonic()
        return uploads

    def add(self, visitor: str, upload: Upload) -> str:
        """Gives the path that the file goes by."""
        uploads = self.uploads_of(visitor)
        if not uploads and len(self._uploads) >= limits.MAX_UPLOADERS:
            raise LimitError(
                f"{upload.document.path} was not added: {limits.MAX_UPLOADERS} visitors hold files, which is the "
                "limit. Have one remove theirs, or restart the server."
            )
        uploads = uploads or Uploads(self.models, visitor)
        path = uploads.add(upload)
        self._uploads[visitor] = uploads
        self.shared.end_conversations(visitor)
        return path

    def remove(self, visitor: str, path: str) -> None:
        uploads = self._uploads[visitor]
        if len(uploads.files) > 1:
            uploads.remove(path)
        else:
            self.clear(visitor)

    def clear(self, visitor: str) -> None:
        self._uploads.pop(visitor, None)

    def drop_idle(self) -> None:
        oldest = monotonic() - limits.IDLE_SECONDS
        self._uploads = {visitor: own for visitor, own in self._uploads.items() if own.last_seen > oldest}
