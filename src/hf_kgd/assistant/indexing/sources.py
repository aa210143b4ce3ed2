"""Where documents come from: files that may change at any time, or texts in memory."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple, Protocol

from ...documents.folders import find_files, walk
from ...documents.formats.decoding import check_encoding
from ...documents.reading import EXTRACTED_SUFFIXES, Document, is_document, read_document
from ...documents.sentences import split_text
from ...errors import InputError

MAX_TEXT_BYTES = 300_000_000
MAX_SENTENCES = 2_000_000
LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")  # JSON and a file's name can hold one, and a tokenizer cannot.


class Listing(NamedTuple):
    path: str  # as replies show it
    signature: str  # changes with the document
    size: int  # in bytes
    has_lines: bool  # whether it is a text file, and not a format whose text is extracted


class Source(Protocol):
    def scan(self) -> dict[str, Listing]:
        """The documents as they are now, by key and in order."""

    def read(self, key: str) -> Document: ...

    def names(self, key: str) -> tuple[str, ...]:
        """What a document's folders and file are called, in words."""


class Files:
    """Files and folders. A file's key is its absolute path."""

    def __init__(self, paths: Sequence[str | os.PathLike], encoding: str | None) -> None:
        check_encoding(encoding)
        files = find_files(paths)
        check_size(sum(file.stat().st_size for file in files if not file.name.lower().endswith(EXTRACTED_SUFFIXES)))
        self.encoding, self.roots = encoding, {str(Path(path).absolute()): Path(path) for path in paths}
        folders = [root if Path(root).is_dir() else str(Path(root).parent) for root in self.roots]
        # The folders that all paths share do not distinguish documents, so they are not indexed.
        self._shared = len(os.path.commonprefix([Path(folder).parts for folder in folders]))  # noqa: RUF071

    def scan(self) -> dict[str, Listing]:
        shown = {
            root: "" if str(path) == "." else str(path).rstrip(os.sep) + os.sep for root, path in self.roots.items()
        }
        listings = {}
        for root, file, status in walk(self.roots):
            if not is_document(file):
                continue
            path = (shown[root] + file[len(root) :].lstrip(os.sep)).rstrip(os.sep)
            # ctime also catches a copy that preserves the size and mtime.
            signature = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            listings[file] = Listing(path, signature, status.st_size, _has_lines(file))
        return listings

    def read(self, key: str) -> Document:
        return read_document(key, self.encoding)

    def names(self, key: str) -> tuple[str, ...]:
        return _in_words(Path(key).with_suffix("").parts[self._shared :])


class Texts:
    """Texts by name. Each is read as Markdown, unless its name ends in `.txt`."""

    def __init__(self, texts: Mapping[str, str] | Iterable[Mapping[str, Any]]) -> None:
        self._texts = dict(texts) if isinstance(texts, Mapping) else _by_title(texts)
        for name, text in self._texts.items():
            if not isinstance(name, str) or not isinstance(text, str):
                raise InputError(f'The text {name!r} and its name must be strings, as in {{"name": "text"}}.')
        if not self._texts:
            raise InputError('There are no texts. Give at least one, as in {"name": "text"}.')
        self._listings = {name: Listing(name, "", len(text), True) for name, text in self._texts.items()}

    def scan(self) -> dict[str, Listing]:
        return self._listings

    def read(self, key: str) -> Document:
        text = LONE_SURROGATE.sub("\ufffd", self._texts[key])
        try:
            document = Document(key, text, *split_text(text, markdown=not key.lower().endswith(".txt")))
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
        if not document.sentences:
            raise InputError(f"{key} is empty, or shows no text. Add text to it, or leave it out.")
        return document

    def names(self, key: str) -> tuple[str, ...]:
        return _in_words(PurePath(re.sub(r"(?i)\.(?:md|markdown|txt)$", "", key)).parts)


class Parsed:
    """Documents that have been read already, by name. To change them, assign another mapping to `documents`."""

    def __init__(self) -> None:
        self.documents: Mapping[str, Document] = {}
        self._scanned: Mapping[str, Document] = self.documents

    def scan(self) -> dict[str, Listing]:
        self._scanned = self.documents  # Another thread may assign while these are being indexed.
        return {
            name: Listing(name, f"{id(own)} {hash(own.text)}", len(own.text), _has_lines(name))
            for name, own in self._scanned.items()
        }

    def read(self, key: str) -> Document:
        return self._scanned[key]

    def names(self, key: str) -> tuple[str, ...]:
        return _in_words([PurePath(key).stem])


def check_size(text_bytes: int, sentences: int = 0) -> None:
    if text_bytes > MAX_TEXT_BYTES or sentences > MAX_SENTENCES:
        limit = (
            f"{MAX_SENTENCES:,} sentences" if sentences > MAX_SENTENCES else f"{MAX_TEXT_BYTES / 1e6:.0f} MB of text"
        )
        raise InputError(f"The documents hold more than the limit of {limit}. Name fewer files, or a smaller folder.")


def _has_lines(name: str) -> bool:
    return not name.lower().endswith(EXTRACTED_SUFFIXES)


def _by_title(rows: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """A row without a title is named by its position. A repeated title gets the position added."""
    texts: dict[str, str] = {}
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping) or not isinstance(row.get("text"), str):
            raise InputError(f'Row {number} has no text. Give rows with a `text` column, or {{"name": "text"}}.')
        name = str(row.get("title") or number)
        while name in texts:
            name = f"{name} ({number})"
        texts[name] = row["text"]
    return texts


def _in_words(parts: Sequence[str]) -> tuple[str, ...]:
    """
    >>> _in_words(["2024", "hr_policies", "sick-leave"]), _in_words(["17"])
    (('2024', 'hr policies', 'sick leave'), ())
    """
    names = (re.sub(r"[_-]+", " ", LONE_SURROGATE.sub("", part)).strip() for part in parts)
    return tuple(name for name in names if name and not (name.isdigit() and len(name) < 4))
