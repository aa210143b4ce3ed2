"""What every format is read into: headings, paragraphs and rows."""

import re
from bisect import bisect_right
from typing import Literal, NamedTuple

from ...errors import InputError
from ..scripts import join_without_space

Kind = Literal["heading", "prose", "code", "row"]  # Code and a table's rows are not cut into sentences.
Cells = tuple[tuple[int, int, int, int], ...]  # where each column's name starts and ends, and then its value

MAX_CHARACTERS = 50_000_000  # of the text that is extracted from one file
INVISIBLE = dict.fromkeys(map(ord, "\xad\u200b\u2060\ufeff"))
WRAP = "\t"  # stands for a line end that only wraps the text

_WIDE_SPACE = re.compile(rf"\s\s+|{WRAP}")
_WRAPPED_COMPOUND = re.compile(rf"(?<=\w[-\u2013\u2014]){WRAP}\s*(?!(?:and|or|to)\s)(?=\w)")


class Part(NamedTuple):
    """A block of a format whose text must be extracted. A line end in `text` ends a sentence."""

    text: str
    kind: Kind = "prose"
    level: int = 1  # of a heading: the lower, the further out
    pages: tuple[tuple[int, int], ...] = ()  # each page's first character in `text`, and its number
    marker: str = ""  # of a list's item: "-", or its number as it is shown
    depth: int = 0  # how many items it stands inside
    row: int | None = None  # of a sheet
    cells: Cells = ()
    ocr: bool = False


class Unread(NamedTuple):
    """What a reader has left out of a file, for the document's warning."""

    message: str


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InputError(f"it has more than {MAX_CHARACTERS:,} characters, the limit. Split it.")


def one_line(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(INVISIBLE)).split())


class Block:
    """`source[start:end]` as it is read, without marks and wrapping, and the way back to the source.

    >>> block = Block(0, 12)  # "A  *tall* x."
    >>> block.copy("A  ", 0), block.copy("tall", 4), block.copy(" x.", 9)
    (None, None, None)
    >>> block.text(), block.span(2, 6)
    ('A tall x.', (3, 9))
    """

    cells: Cells = ()
    part: Part | None = None  # that it was made from, in extracted text

    def __init__(self, start: int, end: int, kind: Kind = "prose", level: int = 1) -> None:
        self.start, self.end, self.kind, self.level = start, end, kind, level
        self._pieces: list[str] = []
        self._offsets = [0]
        self._sources: list[tuple[int, int]] = []

    def text(self) -> str:
        return "".join(self._pieces)

    def is_mid_line(self) -> bool:
        last = next((piece for piece in reversed(self._pieces) if piece != " "), "\n")
        return not last.endswith("\n")

    def put(self, piece: str, start: int, end: int) -> None:
        """Read `piece` in place of `source[start:end]`."""
        if piece:
            self._pieces.append(piece)
            self._offsets.append(self._offsets[-1] + len(piece))
            self._sources.append((start, end))

    def extend(self, other: "Block") -> None:
        for piece, source in zip(other._pieces, other._sources, strict=True):
            self.put(piece, *source)

    def stripped(self) -> "Block":
        """Without the white space at its ends."""
        block, text = Block(self.start, self.end, self.kind, self.level), self.text()
        first, last = len(text) - len(text.lstrip()), len(text.rstrip())
        for piece, at, (start, end) in zip(self._pieces, self._offsets, self._sources, strict=False):
            left, right = max(first - at, 0), max(min(last - at, len(piece)), 0)
            block.put(
                piece[left:right], *((start + left, start + right) if len(piece) == end - start else (start, end))
            )
        return block

    def copy(self, text: str, start: int) -> None:
        """Read the source's own `text`, with each run of white space as one character."""
        done = 0
        if "  " in text or "\n" in text or WRAP in text:
            for space in _WIDE_SPACE.finditer(text):
                left, right = space.span()
                self.put(text[done:left], start + done, start + left)
                is_joined = (
                    "\n" not in space[0]
                    and WRAP in space[0]
                    and join_without_space(text[left - 1 : left], text[right : right + 1])
                )
                if not is_joined and not _WRAPPED_COMPOUND.match(text, left):
                    self.put("\n" if "\n" in space.group() else " ", start + left, start + right)
                done = right
        self.put(text[done:], start + done, start + len(text))

    def span(self, left: int, right: int) -> tuple[int, int]:
        """Where `text()[left:right]` stands in the source, with the marks that open and close it."""
        start = self.start
        if left:
            before, _, after = self._character(left - 1)
            start = after if before.isspace() else self._character(left)[1]
        return start, self._character(right)[1] if right < self._offsets[-1] else self.end

    def _character(self, offset: int) -> tuple[str, int, int]:
        number = bisect_right(self._offsets, offset) - 1
        piece, (start, end), within = self._pieces[number], self._sources[number], offset - self._offsets[number]
        if len(piece) == end - start:
            return piece[within], start + within, start + within + 1
        return piece[within], start, end
