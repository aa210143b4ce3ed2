"""Users' documents, and folders of them."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from ..errors import InputError
from .sentences import Sentence, split_sentences

logger = logging.getLogger(__name__)

READER_VERSION = 1  # Indexes key on it: raise it whenever a file's text or sentences change.
MARKDOWN_SUFFIXES = (".md", ".markdown")
SUFFIXES = (".txt", *MARKDOWN_SUFFIXES)
MAX_FILE_BYTES = 200_000_000
MAX_TOTAL_BYTES = 25_000_000

_KINDS = ".txt or .md"


@dataclass(frozen=True)
class Document:
    """The sentences' offsets index `text`, which is the decoded file and nothing more: a CRLF counts as two."""

    path: str
    text: str
    sentences: list[Sentence]

    @classmethod
    def from_text(cls, path: str, text: str) -> "Document":
        return cls(path, text, split_sentences(text, markdown=path.lower().endswith(MARKDOWN_SUFFIXES)))


def read_documents(paths: Iterable[str | os.PathLike], encoding: str = "utf-8") -> list[Document]:
    """The documents of `find_files`. One that cannot be read is named in a warning, unless none can."""
    files = find_files(paths)
    size = sum(file.stat().st_size for file in files)
    if size > MAX_TOTAL_BYTES:
        raise InputError(
            f"The documents hold {size / 1e6:.0f} MB, and the limit is {MAX_TOTAL_BYTES / 1e6:.0f} MB. "
            f"Name fewer files; the largest is {max(files, key=lambda file: file.stat().st_size)}."
        )
    documents, errors = [], []
    for file in tqdm(files, "Reading", unit="file", delay=2, leave=False):
        try:
            documents.append(read_document(file, encoding))
        except InputError as error:
            errors.append(error)
    for skipped in errors if documents else errors[:-1]:
        logger.warning(f"Skipped: {skipped}")
    if errors and not documents:
        raise errors[-1]
    return documents


def read_document(path: str | os.PathLike, encoding: str = "utf-8") -> Document:
    """One file's text and sentences, or an `InputError` that says why there are none."""
    file = Path(path)
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"{file} is not a {_KINDS} file. Save it as one.")
    try:
        if (size := file.stat().st_size) > MAX_FILE_BYTES:
            raise InputError(
                f"{file} holds {size / 1e6:.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:.0f} MB. Split it."
            )
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path and its permissions.") from None
    document = Document.from_text(str(file), decode_text(content, file, encoding))
    if not document.sentences:
        raise InputError(f"{file} is empty. Add text to it, or leave it out.")
    return document


def decode_text(content: bytes, source: str | Path, encoding: str) -> str:
    """Line ends and a byte order mark stay as they are."""
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(f"{encoding} is not an encoding. Name one such as cp1252, utf-16 or shift_jis.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{source}, line {line}: this is not {encoding.upper()} text. Name its encoding, as in --encoding cp1252."
        ) from None
    if "\0" in text:
        raise InputError(
            f"{source} holds NUL bytes, as binary and UTF-16 files do. If it is text, try --encoding utf-16."
        )
    return text


def find_files(paths: Iterable[str | os.PathLike]) -> list[Path]:
    """Each document once, unread. Folders are searched to any depth in the order of names, but for what is hidden."""
    named = [Path(path) for path in paths]
    found: dict[Path, Path] = {}
    for path in named:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder. Check the path.")
        for file in sorted(_walk(path)) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    files = [file for file in found.values() if file.suffix.lower() in SUFFIXES]
    if named and not files:
        if named[0].is_dir():
            raise InputError(f"{named[0]} holds no {_KINDS} file. Name another folder.")
        raise InputError(f"{named[0]} is not a {_KINDS} file. Save it as one.")
    if others := [file for file in found.values() if file.suffix.lower() not in SUFFIXES]:
        logger.warning(f"Skipped {len(others):,} of {len(found):,} files as not {_KINDS}, such as {others[0]}.")
    return files


def _walk(top: Path) -> Iterator[Path]:
    """Links are followed last, so that a folder goes by its own name, and no folder is entered twice."""
    folders, links, seen = [top], list[Path](), set[Path]()
    while folders or links:
        folder = (folders or links).pop()
        if (real := folder.resolve()) in seen or real in top.resolve().parents:
            continue
        seen.add(real)
        try:
            entries = sorted(folder.iterdir(), reverse=True)
        except OSError as error:
            logger.warning(f"Skipped: {folder} cannot be opened: {error.strerror}.")
            continue
        for entry in entries:
            if entry.name.startswith((".", "~$")):  # Word keeps a `~$` file beside an open document.
                continue
            if os.path.isdir(entry):  # noqa: PTH112 (`Path` raises where it may not look)
                (links if entry.is_symlink() else folders).append(entry)
            elif os.path.isfile(entry):  # noqa: PTH113
                yield entry
