"""A line as what retrieval and the networks take."""

import logging
import math
import re
from dataclasses import dataclass

import numpy as np
from sentencex import get_sentence_boundaries

from ...documents.languages import identify
from ...documents.scripts import QUESTION_MARKS, rough_words
from ...models.skt.words import ASKS, ASKS_HOW_MANY, ASKS_WHEN, ASKS_WHY, POINTS_BACK
from ..indexing.fragments import weight
from ..indexing.shelf import Shelf
from ..indexing.terms import terms
from .spelling import corrected
from .thread import Thread

logger = logging.getLogger(__name__)

MAX_QUESTION_WORDS = 48
_ELLIPSIS = re.compile(r"\W*(?:(?:and|but|so|ok)\W+)*(?:(?:what|how) about |and |or )(?P<rest>.+)", re.IGNORECASE)
_QUESTION_WORD = re.compile(r"\b(?:wh(?:at|en|ere|ich|o|om|ose|y)|how)\b", re.IGNORECASE)
_YES_OR_NO = re.compile(
    r"\W*(?:(?:and|but|so) )?(?:is|are|was|were|do|does|did|can|could|may|must|should|will|would|has|have|am)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[\w,] )[A-Z\d]\w+")
_HOW_TO = re.compile(r"\bhow (?:to|(?:do|can|should|would) (?:I|we|you))\b|\bsteps (?:to|for)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Probe:
    """A text as it is searched for."""

    text: str
    terms: dict[str, float]  # with their idf
    vector: np.ndarray


@dataclass(frozen=True)
class Query:
    question: Probe
    context: Probe | None  # the rest of a long line, or else the earlier questions
    thread: Thread
    completed: str  # the question, after the last one if it is only a fragment such as "And in Paris?"
    features: dict[str, float]
    encoder: str  # the fingerprint of the one that made the vectors
    language: str | None  # if the line shows it

    @property
    def asks_how_to(self) -> bool:
        return bool(self.features["how_to"])


def understand(line: str, thread: Thread, shelf: Shelf, corrects_spelling: bool = True) -> Query:
    encoder = shelf.encoder
    typed, preamble = _question_and_preamble(" ".join(line.split()))
    question = corrected(typed, shelf, encoder.knows) if corrects_spelling else typed
    texts = [question, *filter(None, [preamble or thread.context])]
    probe, *context = (
        Probe(text, {term: shelf.idf(term) for term in shelf.terms(text)}, vector)
        for text, vector in zip(texts, encoder(texts), strict=True)
    )
    ellipsis = _ELLIPSIS.fullmatch(question)
    rest = ellipsis["rest"] if ellipsis and thread.question else ""
    is_fragment = bool(rest) and not _QUESTION_WORD.search(rest) and not _YES_OR_NO.match(rest)
    completed = f"{thread.question.rstrip('?.! ')} {rest}" if is_fragment else question
    total = sum(probe.terms.values())
    features = {
        "terms": math.log1p(sum(map(weight, probe.terms))),
        "no_terms": not probe.terms,
        "specificity": math.log1p(total),
        "unknown": sum(idf for term, idf in probe.terms.items() if not shelf.frequency(term)) / (total or 1),
        "unknown_name": not all(map(shelf.frequency, shelf.terms(" ".join(_NAME.findall(question))))),
        "corrected": question != typed,
        "has_preamble": bool(preamble),
        "pronoun": bool(POINTS_BACK.search(question)),
        "connective": bool(ellipsis),
        "fragment": is_fragment,
        "question_word": bool(_QUESTION_WORD.search(completed)),
        "yes_or_no": bool(_YES_OR_NO.match(completed)),
        "how_to": bool(_HOW_TO.search(completed)),
        "why": bool(ASKS_WHY.search(completed)),
        "when": bool(ASKS_WHEN.search(completed)),
        "how_many": bool(ASKS_HOW_MANY.search(completed)),
    }
    numbers = {name: float(value) for name, value in features.items()}
    return Query(probe, next(iter(context), None), thread, completed, numbers, encoder.fingerprint, identify(line))


def _question_and_preamble(line: str) -> tuple[str, str]:
    """Of a long line the networks read the sentences that ask. The others only help to find the passage.

    >>> _question_and_preamble("We plan a trip. " * 12 + "How tall is the tower? Thanks.")[0]
    'How tall is the tower?'
    """
    if len(rough_words(line)) <= MAX_QUESTION_WORDS:
        return line, ""
    sentences = [sentence["text"].strip() for sentence in get_sentence_boundaries("en", line)] or [line]
    asking = [number for number, sentence in enumerate(sentences) if _asks(sentence)] or [len(sentences) - 1]
    if asking[0] and (POINTS_BACK.search(sentences[asking[0]]) or not terms(sentences[asking[0]])):
        asking.insert(0, asking[0] - 1)
    words = rough_words(" ".join(sentences[number] for number in asking))
    others = [sentence for number, sentence in enumerate(sentences) if number not in asking]
    if len(words) > MAX_QUESTION_WORDS:
        half = MAX_QUESTION_WORDS // 2
        logger.warning(
            f"The question is long, so the models read its first and last {half} words. All are searched for."
        )
        words, others = words[:half] + words[-half:], [*others, "".join(words[half:-half]).strip()]
    return "".join(words), " ".join(others)


def _asks(sentence: str) -> bool:
    return bool(ASKS.search(sentence)) or sentence.endswith(QUESTION_MARKS)
