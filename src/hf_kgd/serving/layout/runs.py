"""A sentence's words without their markup, each at its place in the document's text."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from pydantic import BaseModel

from ...documents.sentences import Sentence

Style = Literal["code", "strong", "emphasis"]

_TOKEN = re.compile(r"[^\W_]+|&#?\w+;|\S")
_MARK = re.compile(r"\]\(.*?\)|<.*?>|(?P<code>`+)|(?P<strong>\*\*|__)|(?P<emphasis>[*_])", re.DOTALL)
_BY_PRIORITY: tuple[Style, ...] = ("code", "strong", "emphasis")


class Run(BaseModel):
    """What is shown for `start` to `end`. If `text` is that long, their characters correspond one to one."""

    text: str
    start: int
    end: int
    style: Style | None = None


class Character(NamedTuple):
    text: str
    start: int
    end: int
    style: Style | None = None


def characters(text: str, sentences: Iterable[Sentence]) -> Iterator[list[Character]]:
    """For each sentence of one block, where each character of its `plain` is written."""
    styles: set[str] = set()  # Emphasis may run on over several sentences.
    for sentence in sentences:
        if text[sentence.start : sentence.end] == sentence.plain:
            yield _verbatim(sentence.plain, sentence.start, _style(styles))
        else:
            yield _aligned(text, sentence, styles)


def runs(placed: Iterable[Character]) -> list[Run]:
    """
    >>> from hf_kgd.documents.sentences import split_sentences
    >>> text = "By **Ada Voss**."
    >>> [placed] = characters(text, split_sentences(text, markdown=True))
    >>> [(run.text, run.start, run.style) for run in runs(placed)]
    [('By ', 0, None), ('Ada Voss', 5, 'strong'), ('.', 15, None)]
    """
    groups: list[list[Character]] = []
    for character in placed:
        if groups and _continues(groups[-1][-1], character):
            groups[-1].append(character)
        else:
            groups.append([character])
    return [
        Run(text="".join(own.text for own in group), start=group[0].start, end=group[-1].end, style=group[0].style)
        for group in groups
    ]


def _continues(last: Character, character: Character) -> bool:
    is_next = last.end == character.start and last.end - last.start == character.end - character.start == 1
    return last.style == character.style and (is_next or (last.start, last.end) == (character.start, character.end))


def _style(styles: set[str]) -> Style | None:
    return next((style for style in _BY_PRIORITY if style in styles), None)


def _verbatim(text: str, start: int, style: Style | None) -> list[Character]:
    return [Character(own, offset, offset + 1, style) for offset, own in enumerate(text, start)]


def _aligned(text: str, sentence: Sentence, styles: set[str]) -> list[Character]:
    """Matches the tokens that are read with those that are written. The marks between them switch `styles`."""
    plain = sentence.plain
    spans = [cell[2:] for cell in sentence.cells] or [(0, len(plain))]  # A column's name is written elsewhere.
    read = [token for span in spans for token in _TOKEN.finditer(plain, *span)]
    written = list(_TOKEN.finditer(text, sentence.start, sentence.end))
    matcher = SequenceMatcher(None, [token[0] for token in read], [html.unescape(token[0]) for token in written], False)
    placed: list[Character] = []

    def place(token: re.Match[str], start: int, end: int) -> None:
        at, style = (placed[-1].end, placed[-1].style) if placed else (start, None)
        gap, own_style = plain[len(placed) : token.start()], _style(styles)
        style = style if style == own_style else None
        is_written = text[at : at + len(gap)].isspace()
        placed.extend(_verbatim(gap, at, style) if is_written else (Character(own, at, at, style) for own in gap))
        if end - start == len(token[0]):
            placed.extend(_verbatim(token[0], start, own_style))
        else:
            placed.extend(Character(own, start, end, own_style) for own in token[0])

    for change, first, stop, their_first, their_stop in matcher.get_opcodes():
        theirs: Sequence[re.Match[str]] = written[their_first:their_stop]
        if change == "equal":
            for token, their in zip(read[first:stop], theirs, strict=True):
                place(token, *their.span())
            continue
        at = placed[-1].end if placed else sentence.start
        start, end = (theirs[0].start(), theirs[-1].end()) if theirs else (at, at)
        styles ^= _switched(text[start:end])
        for token in read[first:stop]:
            place(token, start, end)
    at = placed[-1].end if placed else sentence.start
    return placed + [Character(own, at, at) for own in plain[len(placed) :]]


def _switched(marks: str) -> set[str]:
    switched: set[str] = set()
    for mark in _MARK.finditer(marks):
        switched ^= {mark.lastgroup or ""}
    return switched
