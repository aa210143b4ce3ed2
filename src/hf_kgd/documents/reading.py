"""A user's file as a `Document`."""

import logging
import os
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from .formats.blocks import Block, Part
from .formats.docx import docx_parts
from .formats.html import html_parts
from .sentences import INVISIBLE, Sentence, split_blocks, split_text

logger = logging.getLogger(__name__)

READER_VERSION = 5  # Indexes key on it: raise it whenever a file's text or sentences change.
MARKDOWN_SUFFIXES = (".md", ".markdown")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
EXTRACTED_SUFFIXES = (*HTML_SUFFIXES, ".pdf", ".docx")
SUFFIXES = (".txt", *MARKDOWN_SUFFIXES, *EXTRACTED_SUFFIXES)
MAX_FILE_BYTES = 200_000_000
MAX_MARKUP_BYTES = 50_000_000  # for Markdown and HTML, whose parsers hold many times their input
MAX_EXTRACTED_CHARACTERS = 50_000_000

KINDS = ".txt, .md, .html, .pdf or .docx"


@dataclass(frozen=True)
class Document:
    """A file's text, and the sentences and headings whose offsets index it.

    For plain text and Markdown, `text` is the decoded file and nothing more, so a CRLF counts as two characters. For
    HTML, PDF and DOCX it is the extracted text, with a blank line after each heading, paragraph, item and row.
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
    def _from_parts(cls, path: str, parts: Iterable[Part]) -> "Document":
        texts, blocks, page_starts, pages, start = [], [], [], [], 0
        for part in parts:
            if text := part.text if part.text.isascii() else part.text.translate(INVISIBLE):
                texts.append("- " * part.is_item + text)
                start += 2 * part.is_item
                blocks.append(Block(start, start + len(text), part.kind, part.level))
                blocks[-1].put(text, start, start + len(text))
                page_starts += [start + offset for offset, _ in part.pages]
                pages += [page for _, page in part.pages]
                if (start := start + len(text) + 2) > MAX_EXTRACTED_CHARACTERS:
                    raise InputError(f"it has more than {MAX_EXTRACTED_CHARACTERS:,} characters, the limit. Split it.")
        text = "\n\n".join(texts)
        sentences, headings = (
            [one._replace(page=pages[bisect_right(page_starts, one.start) - 1]) for one in found] if pages else found
            for found in split_blocks(text, blocks)
        )
        return cls(path, text, sentences, headings)


def read_document(path: str | os.PathLike, encoding: str = "utf-8") -> Document:
    """One file's text and sentences, or an `InputError` that says why there are none.

    `encoding` is that of plain text, Markdown and HTML.
    """
    file = Path(path)
    name, suffix = str(file), file.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{file} is not a {KINDS} file. Save it as one.")
    content = _read_bytes(file, MAX_MARKUP_BYTES if suffix in MARKDOWN_SUFFIXES + HTML_SUFFIXES else MAX_FILE_BYTES)
    text = "" if suffix in (".pdf", ".docx") else decode_text(content, file, encoding)
    try:
        if suffix == ".pdf" and content:
            document = _read_pdf(name, content)
        elif suffix == ".docx" and content:
            document = Document._from_parts(name, docx_parts(content))
        elif suffix in HTML_SUFFIXES:
            document = Document._from_parts(name, html_parts(text))
        else:
            document = Document.from_text(name, text)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    if not document.sentences:
        raise InputError(f"{file} is empty, or shows no text. Add text to it, or leave it out.")
    if document.warning:
        logger.warning(f"{file}: {document.warning}")
    return document


def _read_pdf(name: str, content: bytes) -> Document:
    from .formats.pdf import pdf_parts, unread_pages
    from .formats.pdf_pages import read_pages

    pages = read_pages(content)
    return replace(Document._from_parts(name, pdf_parts(pages)), warning=unread_pages(pages))


def _read_bytes(file: Path, limit: int) -> bytes:
    try:
        if (size := file.stat().st_size) > limit:
            raise InputError(f"{file} holds {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:.0f} MB. Split it.")
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path and its permissions.") from None


def decode_text(content: bytes, source: str | Path, encoding: str) -> str:
    """Line ends and a byte order mark stay as they are."""
    binary = f"{source} holds NUL bytes, as binary and UTF-16 files do. If it is text, try --encoding utf-16."
    check_encoding(encoding)
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        mend = f"Save it as {encoding.upper()}, or name its encoding, as in --encoding cp1252."
        other = f"{source}, line {line}: this is not {encoding.upper()} text. {mend}"
        raise InputError(binary if b"\0" in content else other) from None
    if "\0" in text:
        raise InputError(binary)
    return text


def check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise InputError(f"{encoding} is not an encoding. Name one such as cp1252, utf-16 or shift_jis.") from None


def is_document(file: str) -> bool:
    return file.lower().endswith(SUFFIXES)
