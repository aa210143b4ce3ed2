"""A user's file as a `Document`."""

import logging
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from ..errors import InputError
from .formats.blocks import INVISIBLE, Block, Part, Unread, check_length
from .formats.decoding import decode_page, decode_text
from .formats.inline import without_private_codes
from .sentences import Sentence, split_blocks, split_text

logger = logging.getLogger(__name__)

READER_VERSION = 10  # Indexes key on it: raise it whenever a file's text or sentences change.
MARKDOWN_SUFFIXES = (".md", ".markdown")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
# Each names a module of `formats` and its function `NAME_parts`, which is imported when such a file is met.
_TEXT_READERS = dict.fromkeys(HTML_SUFFIXES, "html") | {".csv": "delimited", ".tsv": "delimited", ".rst": "rst"}
_BINARY_READERS = {f".{name}": name for name in ("pdf", "docx", "odt", "xlsx", "pptx", "epub")} | {".eml": "mail"}
EXTRACTED_SUFFIXES = (*_TEXT_READERS, *_BINARY_READERS)
SUFFIXES = (".txt", *MARKDOWN_SUFFIXES, *EXTRACTED_SUFFIXES)
KINDS = "text, Markdown, RST, HTML, PDF, DOCX, ODT, XLSX, CSV, TSV, PPTX, EPUB or EML"

MAX_FILE_BYTES = 200_000_000
MAX_MARKUP_BYTES = 50_000_000  # for text whose parser holds many times its input
MAX_RST_BYTES = 2_000_000  # docutils is slow

_MAX_BYTES = dict.fromkeys((*MARKDOWN_SUFFIXES, *_TEXT_READERS, ".eml"), MAX_MARKUP_BYTES) | {".rst": MAX_RST_BYTES}
_SECRET_NAME = re.compile(r"secret|credential|passw|token|(?:\b|_|api)keys?\b", re.IGNORECASE)
_NOT_PROSE = re.compile(rb"[\0-\x08\x0e-\x19]|\A(?:#!|%PDF)|(?:\A|\n)-----BEGIN")
_KEY_OR_SETTING = re.compile(rb"\w+=\S+|(?!\w+://[^@]*\Z)(?=.*\d)(?=.*[A-Za-z])[!-~]{16,}")


@dataclass(frozen=True)
class Document:
    """A file's text, and the sentences and headings whose offsets index it.

    For plain text and Markdown, `text` is the decoded file and nothing more, so a CRLF counts as two characters. For
    the other formats it is the extracted text, with a blank line after each heading, paragraph, item and row.
    """

    path: str
    text: str
    sentences: list[Sentence]
    headings: list[Sentence] = field(default_factory=list)
    warning: str = ""  # names any part that could not be read

    @classmethod
    def from_text(cls, path: str, text: str) -> "Document":
        return cls(path, text, *split_text(text, markdown=path.lower().endswith(MARKDOWN_SUFFIXES)))

    def in_order(self) -> list[Sentence]:
        """The sentences with the headings among them."""
        return sorted([*self.sentences, *self.headings], key=lambda sentence: sentence.start)

    @classmethod
    def _from_parts(cls, path: str, parts: Iterable[Part | Unread]) -> "Document":
        texts, blocks, warnings, end = [], [], [], -2
        for part in parts:
            if isinstance(part, Unread):
                warnings.append(part.message)
                continue
            if not part.text.isascii():
                part = part._replace(text=without_private_codes(part.text.translate(INVISIBLE)))
            if not part.text.strip():
                continue
            opening, text = _with_marker(part)
            start = end + 2 + len(opening)
            check_length(end := start + len(text))
            texts.append(opening + text)
            blocks.append(block := Block(start, end, part.kind, part.level))
            block.put(text, start, end)
            block.part, block.cells = part, part.cells
        text = "\n\n".join(texts)
        return cls(path, text, *split_blocks(text, blocks), warning=" ".join(warnings))


def _with_marker(part: Part) -> tuple[str, str]:
    """An item's indent and bullet, and its text. A number is part of the text, since people ask for clause 2.2."""
    if part.kind in ("code", "row"):
        return "", part.text
    text = part.text if part.marker in ("", "-") else f"{part.marker} {part.text}"
    has_bullet = bool(part.marker) and not part.marker[0].isdigit()
    return "" if part.kind == "heading" else "  " * part.depth + "- " * has_bullet, text


def read_document(path: str | os.PathLike, encoding: str | None = None) -> Document:
    """One file's text and sentences, or an `InputError` that says why there are none.

    `encoding` is that of the formats that are text. Without it they are UTF-8, or what an HTML page declares.
    """
    file = Path(path)
    try:
        _check_kind(file)
        _check_size(file, file.stat().st_size)
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path and its permissions.") from None
    return parse_document(str(file), content, encoding)


def parse_document(name: str, content: bytes, encoding: str | None = None) -> Document:
    """As `read_document`, for a file that is in memory. `name` tells its format, and is not opened."""
    file = Path(name)
    suffix = file.suffix.lower()
    _check_kind(file)
    _check_size(file, len(content))
    decode = decode_page if suffix in HTML_SUFFIXES else decode_text
    text = "" if suffix in _BINARY_READERS else decode(content, file, encoding)
    try:
        if suffix in EXTRACTED_SUFFIXES and content:
            reader = _BINARY_READERS.get(suffix) or _TEXT_READERS[suffix]
            read = getattr(import_module(f".formats.{reader}", __package__), f"{reader}_parts")
            source = text if suffix in _TEXT_READERS else content
            document = Document._from_parts(name, read(source, encoding) if reader == "mail" else read(source))
        else:
            document = Document.from_text(name, text)
    except InputError as error:
        raise type(error)(f"{file}: {error}") from None
    except RecursionError:
        raise InputError(f"{file} is nested too deeply to be read. Flatten it, or save it as text.") from None
    if not document.sentences:
        cause = f": {document.warning}" if document.warning else ". Add text to it, or leave it out."
        raise InputError(f"{file} is empty, or shows no text{cause}")
    if document.warning:
        logger.warning(f"{file}: {document.warning}")
    return document


def is_document(file: str | Path) -> bool:
    """By its name. Only a file with no extension is opened, to tell a README from a program or a key."""
    if suffix := os.path.splitext(file)[1]:  # noqa: PTH122 (a `Path` for each file slows a folder's scan)
        return suffix.lower() in SUFFIXES
    if _SECRET_NAME.search(Path(file).name):
        return False
    try:
        with Path(file).open("rb") as stream:
            opening = stream.read(1024)
    except OSError:
        return True  # so that `read_document` names the cause
    is_data = 2 * sum(map(len, filter(_KEY_OR_SETTING.fullmatch, opening.split()))) > len(b"".join(opening.split()))
    return not is_data and not _NOT_PROSE.search(opening)


def _check_kind(file: Path) -> None:
    if file.suffix and file.suffix.lower() not in SUFFIXES:
        raise InputError(f"{file} is not a {KINDS} file. Save it as one.")


def _check_size(file: Path, size: int) -> None:
    if size > (limit := _MAX_BYTES.get(file.suffix.lower(), MAX_FILE_BYTES)):
        raise InputError(f"{file} holds {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:.0f} MB. Split it.")
