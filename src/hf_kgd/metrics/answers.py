"""SQuAD's exact match and F1 (Rajpurkar et al., 2016 and 2018), as percentages. The default rules are v2.0's."""

import re
import string
from collections import Counter
from collections.abc import Sequence

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def _words(answer: str) -> list[str]:
    return _ARTICLE.sub(" ", answer.lower().translate(_PUNCTUATION)).split()


def answer_exact_match(prediction: str, answers: Sequence[str]) -> float:
    """100 if `prediction` is one of `answers` but for case, ASCII punctuation and articles.

    Answers that are only punctuation or articles do not count. If no other is left, the empty prediction is right.

    >>> answer_exact_match("The Engine!", ["engine"]), answer_exact_match("", [])
    (100.0, 100.0)
    """
    return 100.0 * _exact(prediction, answers)


def answer_f1(prediction: str, answers: Sequence[str]) -> float:
    """The F1 of `prediction`'s words against the closest of `answers`.

    >>> answer_f1("Ada Lovelace", ["Ada Byron", "Babbage"])
    50.0
    """
    return 100.0 * _f1(prediction, answers)


def squad_scores(
    predictions: Sequence[str | None], references: Sequence[Sequence[str]], version: str = "2.0"
) -> dict[str, float]:
    """The mean `exact_match` and `f1`, given each question's right answers. A prediction of `None` scores 0.

    `version` names the official script. The two differ only where both a gold answer and the prediction have no
    words: "1.1" counts that as an exact match with an F1 of 0, and has no unanswerable questions.

    >>> squad_scores(["1843", None], [["in 1843", "1843"], ["Ada"]])
    {'exact_match': 50.0, 'f1': 50.0}
    """
    if not references or len(predictions) != len(references):
        raise ValueError(f"Got {len(predictions)} predictions for {len(references)} questions: give one for each.")
    if version not in ("1.1", "2.0"):
        raise ValueError(f'version must be "1.1" or "2.0", not {version!r}.')
    if version == "1.1" and not all(map(len, references)):
        raise ValueError('SQuAD v1.1 has no unanswerable questions: score these with version="2.0".')
    exact = f1 = 0.0
    # Adding in order, and not with sum(), rounds as the official script does.
    for prediction, answers in zip(predictions, references, strict=True):
        if prediction is not None:
            exact += _exact(prediction, answers, version)
            f1 += _f1(prediction, answers, version)
    return {"exact_match": 100.0 * exact / len(references), "f1": 100.0 * f1 / len(references)}


def _gold_words(answers: Sequence[str], version: str) -> list[list[str]]:
    """The v2.0 script drops an answer without words. If none is left, the empty answer is the gold."""
    if isinstance(answers, str):
        raise ValueError(f"The right answers must be a list, such as [{answers!r}].")
    return [words for words in map(_words, answers) if words or version == "1.1"] or [[]]


def _exact(prediction: str, answers: Sequence[str], version: str = "2.0") -> bool:
    return _words(prediction) in _gold_words(answers, version)


def _f1(prediction: str, answers: Sequence[str], version: str = "2.0") -> float:
    predicted, golds = Counter(_words(prediction)), _gold_words(answers, version)
    if not predicted:
        return float(version == "2.0" and golds == [[]])
    return max(_word_f1(predicted, Counter(gold)) for gold in golds)


def _word_f1(predicted: Counter[str], gold: Counter[str]) -> float:
    if not (shared := (predicted & gold).total()):
        return 0.0
    precision, recall = shared / predicted.total(), shared / gold.total()
    return 2 * precision * recall / (precision + recall)
