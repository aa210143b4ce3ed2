"""Documents that are asked about together, and the conversations about them."""

import asyncio
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from ...assistant.indexing.progress import Progress
from ...documents.reading import Document
from . import limits

if TYPE_CHECKING:  # It imports torch, and the server listens before that.
    from ...assistant.assistant import Assistant

OpenAssistant = Callable[..., "Assistant"]  # takes `Assistant`'s arguments, and has its models loaded already


class Collection(ABC):
    """A `path` is as a visitor sees it. It is only ever looked up, and never opened."""

    assistant: "Future[Assistant]"

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        # Its assistant answers one at a time. Waiting here takes none of the threads that other visitors need.
        self.asking = asyncio.Lock()
        self._conversations: OrderedDict[tuple[str, str], Assistant] = OrderedDict()

    def conversation(self, assistant: "Assistant", visitor: str, name: str | None) -> "Assistant":
        """One without a name lasts for one turn."""
        if name is None:
            return assistant.fork()
        self._conversations[visitor, name] = talk = self._conversations.pop((visitor, name), None) or assistant.fork()
        if len(self._conversations) > limits.MAX_CONVERSATIONS:
            self._conversations.popitem(last=False)
        return talk

    def end_conversations(self, visitor: str) -> None:
        for key in [key for key in self._conversations if key[0] == visitor]:
            del self._conversations[key]

    def with_shown_paths(self, value: Any) -> Any:
        """A reply or a list of passages."""
        if isinstance(value, list):
            return [self.with_shown_paths(own) for own in value]
        if not isinstance(value, dict):
            return value
        shown = {key: self.with_shown_paths(own) for key, own in value.items()}
        return shown | ({"path": self.shown_path(value["path"])} if value.get("path") else {})

    def shown_path(self, indexed: str) -> str:
        return indexed

    @abstractmethod
    def document(self, path: str) -> Document: ...

    @abstractmethod
    def pdf(self, path: str) -> bytes:
        """The file of a document whose name ends in `.pdf`, once `document` has found it."""


def is_pdf(path: str) -> bool:
    return path.lower().endswith(".pdf")
