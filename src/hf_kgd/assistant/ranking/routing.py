"""Which networks search which passages. English questions about English passages never meet the multilingual ones."""

import logging
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from ...documents.languages import ENGLISH, identify, seems_foreign
from ...errors import InputError
from ...presets.backbones import Backbones, has_multilingual_backbones, load_multilingual_backbones
from ..indexing.index import Index
from ..indexing.terms import WORD, terms
from ..networks import LOCK, Encoder, Reranker
from ..understanding.thread import Thread
from .results import Ranking
from .scorers import MULTILINGUAL_WEIGHTS_FILE, load_scorers
from .search import Ranker

logger = logging.getLogger(__name__)

_HEAD_START = 0.1  # in confidence, for the passages in the question's own language
_FEWEST_WORDS = 3  # of a line whose language is guessed
_ASKS_IN_ENGLISH = re.compile(r"\W*(?:wh(?:at|en|ere|ich|o|y)|how|does|can)\b", re.IGNORECASE)


class Router:
    """Opens the index's shelves as documents and questions come to need them. Call it with the index's lock held.

    `multilingual` is as for `Assistant`, and `None` lets only documents start the download.
    """

    def __init__(self, index: Index, english: Ranker, multilingual: bool | None) -> None:
        self._index, self._english, self._multilingual = index, english, multilingual
        self._other: Ranker | None = None  # of the passages in other languages
        self._cross_lingual: Ranker | None = None  # of the English ones, for a question in another language

    @property
    def is_multilingual(self) -> bool:
        """Whether another language than English has been met."""
        return bool(self._other or self._cross_lingual)

    def open_for_documents(self) -> None:
        if self._other is None and self._index.size > self._english.shelf.size:
            # Without multilingual networks, the terms still find much. The reader would only make up answers.
            self._other = self._multilingual_ranker(is_english=False) or replace(
                self._english, shelf=self._index.open_shelf(False, self._english.shelf.encoder), reader=None
            )

    def open_for_question(self, line: str, thread: Thread) -> bool:
        """Says whether that left passages to be embedded."""
        if self._cross_lingual or not self._english.shelf.size or not self._is_foreign(line, thread):
            return False
        if self._multilingual or self._other or has_multilingual_backbones():
            self._cross_lingual = self._multilingual_ranker(is_english=True)
        return bool(self._cross_lingual)

    def rankers(self, line: str, thread: Thread) -> list[Ranker]:
        """One for each kind of passage that there is, and the likelier first."""
        if self._is_foreign(line, thread):
            rankers = [self._other, self._cross_lingual or self._english]
        else:
            rankers = [self._english, self._other]
        return [own for own in rankers if own and own.shelf.size] or [self._english]

    def lacks_networks_for(self, line: str, thread: Thread) -> bool:
        """Whether the line is in another language than all the documents, and `multilingual=True` would help."""
        return self._multilingual is None and not self.is_multilingual and self._is_foreign(line, thread)

    def _is_foreign(self, line: str, thread: Thread) -> bool:
        """A line whose words are all English, or stand in the English passages, is never taken for another language."""
        shelf = self._english.shelf
        if _ASKS_IN_ENGLISH.match(line) or not self._looks_foreign(line, thread):
            return False
        unknown = [word for word in WORD.findall(line) if not all(map(shelf.frequency, terms(word)))]
        with LOCK.held(urgent=True):
            return not all(word.isascii() and shelf.encoder.knows(word) for word in unknown)

    def _looks_foreign(self, line: str, thread: Thread) -> bool:
        """Where other languages are expected, a guess will do. A line that shows nothing goes with the last one."""
        if language := identify(line):
            return language != ENGLISH
        may_guess = (self._multilingual or self.is_multilingual) and len(WORD.findall(line)) >= _FEWEST_WORDS
        if may_guess and seems_foreign(line):
            return True
        return identify(f"{thread.question} {line}") not in (ENGLISH, None)

    @cached_property
    def _backbones(self) -> Backbones | None:
        if self._multilingual is False:
            return None
        try:
            with self._index.progress.during("downloading", not has_multilingual_backbones()):
                return load_multilingual_backbones(self._english.shelf.encoder.device)
        except InputError as error:
            if self._multilingual:
                raise
            logger.warning(f"{error} Until the next start the English models read all text, and often choose wrongly.")
            return None

    def _multilingual_ranker(self, is_english: bool) -> Ranker | None:
        if self._backbones is None:
            return None
        shelf = self._index.open_shelf(is_english, Encoder(self._backbones))
        scorers = load_scorers(MULTILINGUAL_WEIGHTS_FILE)
        return Ranker.multilingual(self._index, shelf, Reranker(self._backbones), scorers)


def surest(rankers: Iterable[Ranker], rank: Callable[[Ranker], Ranking], enough: float = math.inf) -> Ranking:
    """The ranking with the highest confidence, with the other's hits among its own. Both are calibrated alike.

    The second search is left out if it cannot win, and the first has found `enough` passages.
    """
    first, *others = rankers
    best = rank(first)
    for ranker in others:
        if best.confidence + _HEAD_START < 1 or len(best.hits) < enough:
            other = rank(ranker)
            is_surer = other.confidence > best.confidence + _HEAD_START or not best.hits
            best = other.merged_with(best) if is_surer else best.merged_with(other)
    return best
