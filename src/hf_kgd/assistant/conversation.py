"""The assistant with SKT alone."""

import os
from collections.abc import Iterable
from typing import Any

from ..models.skt.pipeline_skt import SKTPipeline
from .assistant import Assistant
from .choosing import NOT_FOUND, NOTHING_MORE

__all__ = ["NOTHING_MORE", "NOT_FOUND", "Conversation"]


class Conversation:
    """An `Assistant` that loads one model, stores nothing, and gives only the `response` and its `sources`.

    Example:
        chat = Conversation(["notes/"])
        chat.reply("Who built the lighthouse?")  # {"response": ..., "sources": [{"path", "start", "end", "text"}]}

    `model` is what `hf_kgd.load` takes, or a pipeline that it gave.
    """

    def __init__(
        self,
        documents: Iterable[str | os.PathLike] | str | os.PathLike = (),
        model: str | os.PathLike | SKTPipeline = "dialogue",
    ) -> None:
        self._assistant = Assistant(documents, model=model, reader=None, cache=False)

    def reset(self) -> None:
        """Forget what was said, and keep the documents."""
        self._assistant.reset()

    def describe(self) -> str:
        """A few words that name the documents."""
        return self._assistant.describe()

    def reply(self, line: str) -> dict[str, Any]:
        """The `response` to a user's line, and its `sources`: one sentence, or none if it rests on none."""
        reply = self._assistant.reply(line)
        sources = [{key: source[key] for key in ("path", "start", "end", "text")} for source in reply["sources"][:1]]
        return {"response": reply["response"], "sources": sources}
