"""Single-turn evaluation (Table 4): a rater scores each system's reply to one context."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ...errors import InputError
from ...experiments.ratings.reading import PAPER_SCALE, Rating
from .errors import OutOfDateError
from .items import Item
from .log import RatingLog
from .shuffling import digest, shuffled

ASPECTS = ("engagingness", "knowledgeability")


class ReplyStudy:
    """All that it knows of raters is in the log, so they can come back after a restart.

    Nothing that it returns depends on the systems' names or order. Systems with the same reply share its scores.
    """

    def __init__(self, items: Sequence[Item], log: RatingLog) -> None:
        log.check_aspects(ASPECTS)
        self._items, self._log = {item.name: item for item in items}, log
        self._by_token = {_token(item): item for item in items}
        for rating in log.ratings:
            item = self._items.get(rating.item)
            if item and item.replies.get(rating.system, rating.text) != rating.text:
                raise InputError(
                    f"{log.path} rates another reply of {rating.system} for {rating.item}. "
                    "Give the changed system a new name, as NAME=FILE, or give --output a new file."
                )

    def state(self, rater: str) -> dict[str, Any]:
        """The rater's progress and next item: of those left, one that the fewest others have rated."""
        finished = self._finished()
        raters = Counter(name for _, name in finished)
        left = [name for name in shuffled(self._items, rater) if (rater, name) not in finished]
        state = {"mode": "replies", "done": len(self._items) - len(left), "total": len(self._items), "item": None}
        if left:
            item = self._items[min(left, key=lambda name: raters[name])]
            shown = {"topic": item.topic, "context": item.context, "replies": _shown(item, rater)}
            state["item"] = {"token": _token(item), **shown}
        return state

    def rate(self, rater: str, token: str, scores: Sequence[Mapping[str, int]]) -> None:
        """`scores` are in the order shown. If they come again, the first stand."""
        if (item := self._by_token.get(token)) is None:
            raise OutOfDateError("The study has changed, so these scores were not saved. Please go on with this one.")
        shown = _shown(item, rater)
        if len(scores) != len(shown):
            raise InputError(f"There are {len(shown)} replies. Score each of them.")
        self._log.add(
            Rating(system, rater, aspect, scores[shown.index(reply)][aspect], PAPER_SCALE, item.name, reply)
            for system, reply in item.replies.items()
            for aspect in ASPECTS
        )

    def _finished(self) -> set[tuple[str, str]]:
        """Pairs of a rater and an item. One that lacks a score, after a crash or for a new system, comes up again."""
        scored = {
            (rating.rater, rating.item, rating.system, rating.aspect)
            for rating in self._log.ratings
            if rating.item in self._items and rating.system in self._items[rating.item].replies
        }
        counts = Counter(key[:2] for key in scored)
        return {key for key, count in counts.items() if count == len(ASPECTS) * len(self._items[key[1]].replies)}


def _shown(item: Item, rater: str) -> list[str]:
    return shuffled(item.replies.values(), rater, item.name)


def _token(item: Item) -> str:
    """It changes with the replies, so that scores from a page of an earlier study cannot land on other ones."""
    return digest(item.name, item.context, sorted(set(item.replies.values())))
