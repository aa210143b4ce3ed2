"""How a sentence depends on those around it: it may answer a question, point back, or open a list."""

import re
from itertools import takewhile

from ..models.skt.words import POINTS_BACK
from .index import Entries

MAX_LIST_SENTENCES = 12
_VERDICT = re.compile(r"(?:A(?:nswer)?: )?(?:yes|no)[.!]?", re.IGNORECASE)
_LIST_MARKER = re.compile(r"\n[ \t]*(?:[-*+•]|\d+[.)])\s+$")
_WITHIN_ITEM = re.compile(r"[^\n]*(?:\n[ \t]+)?")  # on the same line, or on an indented one


def asks(entries: Entries, number: int) -> bool:
    """Whether the sentence is a question that the text goes on to answer, or opens a line that is one."""
    own, *following = (entries[other] for other in entries.around(number, 0, 2))
    if own.sentence.plain.endswith("?"):
        return bool(following)
    line_breaks = ["\n" in entry.gap for entry in (own, *following)]
    return line_breaks == [True, False, True] and following[0].sentence.plain.endswith("?")


def lead(entries: Entries, number: int) -> str:
    """The question or the heading that a sentence stands under."""
    before = [other for other in reversed(entries.around(number, 2, -1)) if other >= entries[number].section]
    question = [entries[other].sentence.plain for other in takewhile(lambda other: asks(entries, other), before)]
    return " ".join(question[::-1]) or "".join(f"{heading}:" for heading in entries[number].sentence.headings[-1:])


def leans_back(entries: Entries, number: int) -> bool:
    """Whether a reader needs the sentence before this one."""
    entry = entries[number]
    return entry.section != number and bool(POINTS_BACK.match(entry.sentence.plain) or asks(entries, number - 1))


def is_verdict(entries: Entries, number: int) -> bool:
    """Whether the sentence is a bare yes or no, as in a FAQ."""
    return bool(_VERDICT.fullmatch(entries[number].sentence.plain))


def is_marked(entries: Entries, number: int) -> bool:
    """Whether a list's bullet or number stands before the sentence."""
    return bool(_LIST_MARKER.search(entries[number].gap[-100:]))


def list_items(entries: Entries, number: int, limit: int = MAX_LIST_SENTENCES) -> list[int]:
    """The sentences of the items that follow a sentence which ends in a colon."""
    if not entries[number].sentence.plain.endswith(":"):
        return []

    def is_item(other: int) -> bool:
        entry = entries[other]
        if entry.section == other:
            return False
        if other > number + 1 and is_marked(entries, number + 1) and _WITHIN_ITEM.fullmatch(entry.gap):
            return True
        if "\n" not in entry.gap:
            return False
        # Extracted text has no markers, but its items seldom end as sentences do.
        return is_marked(entries, other) or not entry.sentence.plain.endswith((".", ":", "?", "!"))

    return [*takewhile(is_item, entries.around(number, 0, limit)[1:])]
