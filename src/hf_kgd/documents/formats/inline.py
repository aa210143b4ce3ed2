"""A paragraph's runs as one text, in which raised digits and symbol fonts keep their meaning."""

import re
from collections.abc import Container, Iterable
from functools import cache
from itertools import groupby

RAISED_NUMBER = re.compile(r"[-+\u2212\u2013]?\d+")  # It is read after a ^, since 10^6 is not 106.
BOXES = {True: "☒", False: "☐"}
TICKS = frozenset("✓✔✗✘☑☒☐")

# A raised number after these is a power whatever the notes are: 10, a letter, or a unit.
_BASE = re.compile(
    r"(?:(?<![\d.,$€£])10|(?<![^\W\d_])(?:[^\W\d_]{1,3}|\w*met(?:re|er)s?|miles?|inch(?:es)?|feet|foot|yards?))\Z", re.I
)
# After these it is none: a word, a share, a price or a year.
_NO_BASE = re.compile(r"(?:[^\W\d_]{4}\)?|[%€$£]\)?|[€$£] ?[\d.,]+|(?<![\d.,])(?:19|20)\d\d)\Z")
_OPERATOR = re.compile(r"[=\u00d7\u00f7*] ?\w*\Z|[\w)] ?/ ?[^\W\d]+\Z")
_NOTE_NUMBERS = re.compile(r"\d{1,3}(?:[,\u2013-] ?\d{1,3})*\s*")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|ème|e|o|[^\w+\u2212-]+)\W*", re.IGNORECASE)
_SYMBOL_FONT = re.compile(r"(?:[A-Z]{6}\+)?(symbol|webdings|wingdings)[ -]?([23])?(?:mt|-regular)?", re.IGNORECASE)
_PRIVATE = re.compile(r"[\uf020-\uf0ff]")
_WINGDINGS = "\uf04a\uf076\uf0a7\uf0a8\uf0d8\uf0e0\uf0e8\uf0fb\uf0fc\uf0fd\uf0fe"
# Few fonts and no vocabularies have Unicode's exact copies of these dingbats.
_COMMON = str.maketrans("🗶🗴🗸🗹🗷🗵⌧⮽🞎🞏□", "✗✗✓☑☒☒☒☒☐☐☐")


class Raised(str):
    """A run in superscript."""


class Lowered(str):
    """A run in subscript."""


class Formula(str):
    """An equation, which must not run into a number beside it."""


SCRIPTS: dict[str, type[str]] = {"superscript": Raised, "subscript": Lowered}  # by Office's names


def note_mark(raised: str, before: str, notes: Container[str]) -> str | None:
    """What to read for a raised run that may be typed to point at notes, or None if it cannot be.

    `notes` are their opening marks. A run that may as well be a power says so.

    >>> [note_mark("2", before, {"2"}) for before in ("in Wick", "at $70", "Beds: 70", "70 m", "10")]
    ['', '', ' [power or note 2]', None, None]
    """
    before, marks = before[-30:], [mark.strip() for mark in raised.split(",")]
    if not all(mark in notes for mark in marks) or _BASE.search(before) or not re.search(r"[\w%)€$£]\Z", before):
        return None
    is_mark = marks[1:] or marks == ["1"] or not any(map(str.isalnum, marks[0]))
    if is_mark or (_NO_BASE.search(before) and not _OPERATOR.search(before)):
        return ""
    return f" [power or note {marks[0]}]"


def opening_marks(paragraphs: Iterable[Iterable[str]]) -> set[str]:
    """The raised runs with which typed notes open."""
    firsts = (next((run for run in runs if run.strip()), "") for runs in paragraphs)
    return {first.strip() for first in firsts if isinstance(first, Raised)}


def joined(runs: Iterable[str], notes: Container[str] = ()) -> str:
    """`notes` are as for `note_mark`.

    >>> joined(["On the 1", Raised("st"), " it was 10", Raised("-"), Raised("12"), " m.", Raised("4")])
    'On the 1st it was 10^-12 m.'
    >>> joined(["2", Raised("1"), "/", Lowered("2"), " cups of H", Lowered("2"), "O"])
    '2 1/2 cups of H2O'
    """
    groups = [(kind, (" " * (kind is Formula)).join(group)) for kind, group in groupby(filter(None, runs), type)]
    pieces: list[str] = []
    for place, (kind, text) in enumerate(groups):
        before = pieces[-1][-1:] if pieces else ""
        if kind is Raised:
            ahead = groups[place + 1 : place + 3]
            is_stacked = len(ahead) == 2 and ahead[0][1] in "/\u2044" and ahead[1][0] is Lowered
            if is_stacked or (ahead and ahead[0][1][0] == "\u2044"):
                text = f" {text}"
            elif not before:  # It opens a footnote.
                text = f"{text} "
            elif before in '.,;:!?"\u201d' and _NOTE_NUMBERS.fullmatch(text):
                text = text[len(text.rstrip()) :]
            elif notes and (mark := note_mark(text, pieces[-1], notes)) is not None:
                text = mark + text[len(text.rstrip()) :]
            elif RAISED_NUMBER.match(text) or (before.isalnum() and text[0] != " " and not _ORDINAL.fullmatch(text)):
                text = f"^{text}"
        elif kind is Lowered and before.isdigit() and text[0].isalnum():
            text = f"_{text}"
        elif (kind is Formula and before.isalnum()) or (
            place and groups[place - 1][0] is Formula and text[0].isdigit()
        ):
            text = f" {text}"
        pieces.append(text)
    return "".join(pieces)


def squeezed(text: str, line_end: str = "\n") -> str:
    """Its lines, without empty ones and surplus white space."""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split(line_end))))


def in_font(text: str, font: str | None) -> str:
    r"""What `text` shows. A symbol font draws its own signs for letters, or for their codes plus 0xF000.

    >>> in_font("m\uf0b0", "Symbol"), in_font("ü", "Wingdings"), in_font("m", "Arial")
    ('μ°', '✓', 'm')
    """
    found = _SYMBOL_FONT.fullmatch(font) if font else None
    return text.translate(_signs(f"{found[1].title()} {found[2] or ''}".strip())) if found else text


def without_private_codes(text: str) -> str:
    r"""Converters keep a symbol's code and lose its font. Most are Symbol's, but for Wingdings' ticks and bullets.

    >>> without_private_codes("\uf0fc 50 \uf06dg")
    '✓ 50 μg'
    """
    return _PRIVATE.sub(lambda sign: in_font(sign[0], "Wingdings" if sign[0] in _WINGDINGS else "Symbol"), text)


@cache
def _signs(font: str) -> dict[int, str]:
    from mammoth.docx.dingbats import dingbats

    signs = {code: chr(sign).translate(_COMMON) for (name, code), sign in dingbats.items() if name == font}
    return signs | {0xF000 + code: sign for code, sign in signs.items()}
