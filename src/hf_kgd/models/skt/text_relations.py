"""What the words and the layout of a pool say about each candidate, before any network has read them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .dialogue_rows import Turn
from .words import (
    ASKS,
    ASKS_FOR_MORE,
    ASKS_HOW_MANY,
    ASKS_WHEN,
    ASKS_WHY,
    HAS_DATE,
    HAS_NUMBER,
    HAS_REASON,
    POINTS_BACK,
    stems,
)

MATCHES, TRAITS, TURN_TRAITS, REPLY_MATCHES = 14, 13, 11, 3
_YES = re.compile(r"\W*(?:yes|yeah|yep|sure)\b", re.IGNORECASE)
_NO = re.compile(r"\W*(?:no|nope|not)\b", re.IGNORECASE)


class TextRelations(NamedTuple):
    """One turn's features. Row 0 is "no knowledge", and row i + 1 is candidate i."""

    matches: np.ndarray  # (pool, MATCHES): words shared with the conversation so far. The first is the user's line.
    traits: np.ndarray  # (pool, TRAITS + TURN_TRAITS): the candidate's place and form, then the kind of turn
    reply_matches: np.ndarray  # (pool, REPLY_MATCHES): words shared with this turn's reply, for the posterior alone
    passages: np.ndarray  # (pool,): a number that adjacent sentences under one title share


class _Text(NamedTuple):
    words: frozenset[str]
    pairs: frozenset[tuple[str, str]]
    form: tuple[float, ...]
    has_date: bool
    has_number: bool
    has_reason: bool


@lru_cache(maxsize=1 << 16)
def _read(text: str) -> _Text:
    words, text = stems(text), text.strip()
    form = (
        math.log1p(len(text.split())) / 3,
        text[:1].isupper(),
        text.endswith((".", "!", '."')),
        text.endswith(("?", ":")),
        bool(POINTS_BACK.match(text)),
    )
    has_date, has_number, has_reason = (bool(cue.search(text)) for cue in (HAS_DATE, HAS_NUMBER, HAS_REASON))
    return _Text(frozenset(words), frozenset(pairwise(words)), form, has_date, has_number, has_reason)


def _share(part: frozenset, other: frozenset) -> float:
    return len(part & other) / len(part) if part else 0.0


class _Query:
    """A text whose words count for more the fewer candidates hold them."""

    def __init__(self, text: str, frequency: Counter[str], pool_size: int) -> None:
        self.words = _read(text).words
        self.weights = {word: math.log(1 + (pool_size + 1) / (frequency[word] + 1)) for word in self.words}
        self.total = math.fsum(self.weights.values())

    def covered_by(self, words: frozenset[str]) -> float:
        shared = self.words & words
        return math.fsum(self.weights[word] for word in shared) / self.total if shared else 0.0


def topic_passage(titles: Sequence[str], topic: str) -> int:
    """The position of the title that is most like the topic, or else 0.

    >>> [topic_passage(["Mill", "Tide mill", "Tide"], topic) for topic in ("Tide", "tide mills", "Owls", "")]
    [2, 1, 0, 0]
    """
    wanted = _read(topic).words

    def likeness(title: str) -> tuple[bool, float]:
        words = _read(title).words
        return bool(topic) and title == topic, _share(words | wanted, words & wanted)

    return max(range(len(titles)), key=lambda place: likeness(titles[place]), default=0)


def relate(turn: Turn, earlier: Sequence[Turn], topic: str = "") -> TextRelations:
    """Passages rank in their order, but the one on the `topic` ranks first wherever it stands."""
    size = len(turn.knowledge)
    texts = [_read(candidate.text) for candidate in turn.knowledge]
    frequency = Counter(word for text in texts for word in text.words)
    last_user, last_reply = (earlier[-1].user, earlier[-1].response or "") if earlier else ("", "")
    user, old_user, old_reply, reply = (
        _Query(text, frequency, size) for text in (turn.user, last_user, last_reply, turn.response or "")
    )
    user_pairs, reply_pairs = _read(turn.user).pairs, _read(turn.response or "").pairs
    replies = [_read(past.response or "").words for past in earlier]
    said = frozenset[str]().union(*replies, *(_read(past.user).words for past in earlier))
    asks_when, asks_how_many, asks_why = (bool(cue.search(turn.user)) for cue in (ASKS_WHEN, ASKS_HOW_MANY, ASKS_WHY))
    turn_traits = _turn_traits(turn.user, last_reply, len(earlier))

    matches: list[tuple[float, ...]] = [(0.0,) * MATCHES]
    traits: list[tuple[float, ...]] = [(1.0, *[0.0] * (TRAITS - 1), *turn_traits)]
    reply_matches, passages = [(0.0, 0.0, 0.0)], [0]
    groups = turn.passages()
    first = topic_passage([group[0].title for group in groups], topic)
    for number, group in enumerate(groups):
        title, passage = group[0].title, [_read(candidate.text) for candidate in group]
        rank = 0 if number == first else number + (number < first)
        title_words = _read(title).words
        passage_cover = user.covered_by(title_words.union(*(text.words for text in passage)))
        title_matches = (_share(title_words, user.words), _share(title_words, said))
        for place, text in enumerate(passage):
            cover = user.covered_by(text.words)
            context = text.words | title_words | passage[max(place - 1, 0)].words
            # Words of the title say which passage is meant, and the others say which of its sentences.
            beyond_title = _share(user.words - title_words, text.words)
            # One feature for both, so that the rare "why" shares what the common "when" teaches.
            answers_in_kind = 2 * text.has_reason - 1 if asks_why else asks_when * (2 * text.has_date - 1)
            matches.append((
                cover, math.log1p(cover * user.total) / 3, _share(user_pairs, text.pairs), user.covered_by(context),
                passage_cover, *title_matches, old_user.covered_by(text.words), old_reply.covered_by(text.words),
                _share(text.words, old_reply.words), max((_share(words, text.words) for words in replies), default=0),
                _share(text.words, said), _share(text.words, user.words), beyond_title,
            ))  # fmt: skip
            traits.append((
                0.0, rank == 0, 1 / (1 + rank), 1 / (1 + place), math.log1p(place) / 4, math.log(len(passage)) / 4,
                answers_in_kind, asks_how_many * (2 * text.has_number - 1), *text.form,
                *turn_traits,
            ))  # fmt: skip
            reply_matches.append(
                (reply.covered_by(text.words), _share(text.words, reply.words), _share(reply_pairs, text.pairs))
            )
            passages.append(number + 1)
    matrices = (np.array(rows, dtype=np.float32) for rows in (matches, traits, reply_matches))
    return TextRelations._make([*matrices, np.array(passages)])


def _turn_traits(user: str, last_reply: str, turns_before: int) -> tuple[float, ...]:
    return (
        turns_before == 0,
        min(turns_before, 4) / 4,
        not user.strip(),
        math.log1p(len(stems(user))) / 2,
        not stems(user),
        bool(ASKS.search(user)),
        bool(ASKS_FOR_MORE.search(user)),
        bool(POINTS_BACK.search(user)),
        bool(_YES.match(user)),
        bool(_NO.match(user)),
        last_reply.rstrip().endswith("?"),
    )
