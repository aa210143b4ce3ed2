"""Finding mentions in plain text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import regex

from .bilstm import WORD
from .knowledge_base import KnowledgeBase, normalize_anchor

MAX_MENTION_CHARACTERS = 200
# A user's own alias is passed over only where it is plainly an ordinary word, as "go" or "it" mostly are.
ALIAS_THRESHOLD_SHARE = 0.01

_WORDS = regex.compile(WORD)
_MID_SENTENCE = regex.compile(r"(?<=(?<!\p{L})\p{Ll}+,? )\p{Lu}\p{L}")
_NAME_GOES_ON = regex.compile(r"[ -]\p{Lu}")
_BLANK_LINE = regex.compile(r"\n\s*\n")


class Match(NamedTuple):
    """A span whose text is an anchor."""

    start: int
    end: int
    added: bool


def match_anchors(text: str, starts: range, knowledge_base: KnowledgeBase) -> list[Match]:
    """Every run of whole words that is an anchor and begins in `starts`. Runs grow only while some anchor goes on."""
    words = [word.span() for word in _WORDS.finditer(text) if normalize_anchor(word[0])]
    growing = [first for first, (start, _) in enumerate(words) if start in starts]
    matches, more = [], 0
    while growing:
        spans = {first: (words[first][0], words[first + more][1]) for first in growing if first + more < len(words)}
        names = {first: text[start:end] for first, (start, end) in spans.items()}
        anchors, growing = knowledge_base.anchors(names.values()), []
        for first, name in names.items():
            if len(name) > MAX_MENTION_CHARACTERS or (more and _BLANK_LINE.search(name)):
                continue
            anchor = anchors[name]
            if anchor.added or (anchor.links and any(map(str.isalnum, name))):
                matches.append(Match(*spans[first], anchor.added))
            if anchor.continues:
                growing.append(first)
        more += 1
    return matches


def likely_mention(text: str, match: Match, probability: float, threshold: float) -> bool:
    """Nearly every word is an anchor somewhere in Wikipedia, so a match needs the classifier's word, or a capital."""
    if probability >= threshold * (ALIAS_THRESHOLD_SHARE if match.added else 1):
        return True
    if match.added:
        return not text[match.start : match.end].islower()
    return bool(_MID_SENTENCE.match(text, match.start)) and not _NAME_GOES_ON.match(text, match.end)


def without_overlaps(found: Sequence[dict[str, Any]], length: int) -> list[dict[str, Any]]:
    """Results in the text's order. Of two that overlap the longer stays, or else the earlier."""
    taken, kept = bytearray(length), []
    for result in sorted(found, key=lambda result: (result["start"] - result["end"], result["start"])):
        start, end = result["start"], result["end"]
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append(result)
    return sorted(kept, key=lambda result: result["start"])
