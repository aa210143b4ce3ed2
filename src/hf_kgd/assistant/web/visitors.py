"""Each visitor's conversation and uploads, over models that all of them share."""

import os
import shutil
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...documents.reading import read_document
from ...errors import InputError
from ..assistant import Assistant

MAX_FILES, MAX_BYTES, MAX_CHARACTERS = 50, 25_000_000, 2_000_000  # for all of one visitor's uploads
MAX_UPLOADERS = 20
SHOWN_TURNS = 100
_FOLDER_PREFIX = "hf-kgd-upload-"  # Only the server's user may open a temporary folder.
GONE = "This visit has ended, and its files are deleted. Reload the page."


class Upload(NamedTuple):
    file: Path
    size: int
    characters: int
    warning: str


class Exchange(NamedTuple):
    line: str
    reply: dict[str, Any]  # As the assistant gave it, but with each `path` as the visitor may see it.


class Host:
    """What visitors share. `open_assistant` takes `paths` and `cache`, and has its models loaded already."""

    def __init__(
        self, open_assistant: Callable[..., Assistant], paths: Sequence[str], encoding: str | None = None
    ) -> None:
        self.open_assistant, self.paths, self.encoding = open_assistant, [Path(path) for path in paths], encoding
        self.assistant = open_assistant(paths)
        self.visitors: dict[str, Visitor] = {}
        # Tokenizers, the models' caches and the files' readers are not safe in two threads at once.
        self.lock = threading.RLock()

    def arrive(self, session: str) -> "Visitor":
        return self.visitors.setdefault(session, Visitor(self))

    def visitor(self, session: str) -> "Visitor":
        if visitor := self.visitors.get(session):
            return visitor
        raise InputError(GONE)

    def leave(self, session: str) -> None:
        if visitor := self.visitors.pop(session, None):
            visitor.close()

    def close(self) -> None:
        for session in list(self.visitors):
            self.leave(session)


class Visitor:
    """Talks about the visitor's own files or, while there are none, about the host's."""

    def __init__(self, host: Host) -> None:
        self.host, self.closed = host, False
        self.uploads: dict[str, Upload] = {}
        self.transcript: deque[Exchange | str] = deque(maxlen=SHOWN_TURNS)  # A string is a note between turns.
        self._assistant: Assistant | None = None

    def say(self, line: str) -> None:
        with self.host.lock:
            reply = self.prepare().reply(line, explain=True)
            for passage in [*reply["sources"], *reply["passages"], *reply["candidates"]]:
                passage["path"] = self._shown_path(Path(passage["path"]))
            self.transcript.append(Exchange(line, reply))
            if notice := self.prepare().notice:
                self.transcript.append(notice)

    def prepare(self) -> Assistant:
        """Index the uploads, if they have changed."""
        with self.host.lock:
            if self._assistant is None:
                files = [upload.file for upload in self.uploads.values()]
                self._assistant = self.host.open_assistant(files, cache=False) if files else self.host.assistant.fork()
            return self._assistant

    def restart(self) -> None:
        with self.host.lock:
            self.transcript.clear()
            self.prepare().reset()

    def add(self, name: str, content: bytes) -> None:
        """Keep a file, in place of any of the same name, or raise an `InputError` that says why not."""
        with self.host.lock:
            others = [upload for known, upload in self.uploads.items() if known != name]
            self._check_room(name, len(content), others)
            with tempfile.TemporaryDirectory(prefix=_FOLDER_PREFIX) as staging:
                upload = self._store(Path(staging, name), content)
                if sum(file.characters for file in [*others, upload]) > MAX_CHARACTERS:
                    raise InputError(_past_limit(name, f"{MAX_CHARACTERS:,} characters of text"))
                self._delete(name)
                # A passage is indexed with the folders that tell its file from the others, so all share one.
                folder = others[0].file.parent if others else Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX))
                if (folder / name).exists():  # Some file systems ignore the letters' case.
                    raise InputError(f"{name} has nearly the name of another of your files. Rename it.")
                self.uploads[name] = upload._replace(file=upload.file.rename(folder / name))
            self._change_subject()

    def remove(self, name: str) -> None:
        with self.host.lock:
            if name in self.uploads:
                self._delete(name)
                self._change_subject()

    def close(self) -> None:
        with self.host.lock:
            self.closed = True
            for name in list(self.uploads):
                self._delete(name)

    def _check_room(self, name: str, size: int, others: list[Upload]) -> None:
        if self.closed:
            raise InputError(GONE)
        if name in ("", "..") or Path(name).name != name or "\0" in name:
            raise InputError(f"{name!r} is not the name of a file. Rename the file.")
        if len(others) >= MAX_FILES:
            raise InputError(_past_limit(name, f"{MAX_FILES} files"))
        if size + sum(upload.size for upload in others) > MAX_BYTES:
            raise InputError(_past_limit(name, f"{MAX_BYTES / 1e6:g} MB"))
        if (
            not self.uploads
            and sum(bool(other.uploads) for other in list(self.host.visitors.values())) >= MAX_UPLOADERS
        ):
            raise InputError(f"{name} was not added: {MAX_UPLOADERS} open pages hold files, the limit. Close one.")

    def _store(self, file: Path, content: bytes) -> Upload:
        """Write the file, and see that it can be read. Errors name it without the server's folder."""
        try:
            file.write_bytes(content)
            document = read_document(file, self.host.encoding)
            return Upload(file, len(content), len(document.text), document.warning)
        except InputError as error:
            raise InputError(str(error).replace(f"{file.parent}{os.sep}", "")) from None
        except OSError as error:
            raise InputError(f"{file.name} cannot be stored: {error.strerror}.") from None

    def _delete(self, name: str) -> None:
        if upload := self.uploads.pop(name, None):
            upload.file.unlink(missing_ok=True)
            if not self.uploads:
                shutil.rmtree(upload.file.parent, ignore_errors=True)

    def _change_subject(self) -> None:
        self._assistant = None
        if self.transcript and isinstance(self.transcript[-1], str):
            self.transcript.pop()
        if self.transcript:
            self.transcript.append("The documents changed, so the conversation starts again here.")

    def _shown_path(self, file: Path) -> str:
        """An upload goes by its name, and a host's file by its path from the folder that was named."""
        named = next((path for path in self.host.paths if file.is_relative_to(path)), None)
        if self.uploads or named is None:
            return file.name
        has_namesake = any(path != named and path.name == named.name for path in self.host.paths)
        return str(file if has_namesake else file.relative_to(named.parent))


def _past_limit(name: str, limit: str) -> str:
    return f"{name} would take your uploads past the limit of {limit}. Remove some, or name it to hf-kgd serve."
