"""What the models and the words say about the few sentences that may answer a line."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..models.gnr.pipeline_gnr import GNRPipeline
from ..models.gnr.processing_gnr import MAX_QUESTION_CHARACTERS
from ..models.skt.dialogue_rows import Turn
from ..models.skt.pipeline_skt import SKTPipeline
from ..models.skt.subjects import with_subjects
from .encoders import Encoders
from .index import terms
from .layout import asks, lead, leans_back, list_items
from .lines import asks_yes_or_no, follows_up, names, subject_of, with_subject
from .reading import NO_SPAN, Span, read
from .retrieval import Library, Pool
from .thread import Thread

RERANKED, NEAREST = 5, 2  # The reranker reads SKT's best five, and the two nearest of either kind.
BY_SELECTOR, BY_RERANKER = 3, 2  # finalists
_LEAST = 1e-4

Signals = dict[str, float]


class Selection(NamedTuple):
    line: str
    pool: Pool
    probabilities: dict[int, float]  # SKT's, by sentence, the likeliest first
    doubt: float  # its probability of "no knowledge"


class Evidence(NamedTuple):
    signals: dict[int, Signals]  # by sentence
    spans: dict[int, Span]


@dataclass
class Examiner:
    """Retrieves a pool, has SKT weigh it, and takes a closer look at its best sentences."""

    library: Library
    pipe: SKTPipeline
    reader: GNRPipeline | None
    encoders: Encoders
    _has_warned: bool = field(default=False, init=False)

    def pool(self, line: str, thread: Thread) -> Pool:
        vector = self.encoders.embed([line])[0] if self.library.vectors is not None and terms(line) else None
        topic = thread.topic if follows_up(line) else ""
        return self.library.pool(line, thread.last_reply, thread.last, thread.cited, topic=topic, vector=vector)

    def select(self, line: str, thread: Thread, pool: Pool, ruled_out: Collection[int] = ()) -> Selection:
        model, processor, dialogue = self.pipe.model, self.pipe.processor, (*thread.turns, Turn(line, pool.candidates))
        self._has_warned = self._has_warned or bool(processor.report_cut_texts([dialogue]))
        batch = processor([dialogue], with_labels=False, warn=False).to(model.device)
        # Which sentences the earlier replies used is known here, so the model need not infer it.
        doubt, *odds = model.select(**batch, gold_history=True)[0].double().softmax(-1).tolist()
        allowed = {number: odd for number, odd in zip(pool.numbers, odds, strict=True) if number not in ruled_out}
        for number in sorted(allowed):
            if number + 1 in allowed and asks(self.library.entries, number):
                allowed[number + 1] += allowed.pop(number)
        total = doubt + sum(allowed.values()) or 1.0
        ranked = sorted(allowed, key=lambda number: -allowed[number])
        return Selection(line, pool, {number: allowed[number] / total for number in ranked}, doubt / total)

    def examine(self, selection: Selection, thread: Thread, is_question: bool) -> Evidence:
        entries, pool = self.library.entries, selection.pool
        wordings = self._wordings(selection.line, thread)
        finalists = self._finalists(selection, wordings)
        if not is_question:  # The reranker judges answers, and may pass over the sentence that names the subject.
            finalists += [hit for hit in pool.hits[:1] if hit in selection.probabilities and hit not in finalists]
        antecedents = [number - 1 for number in finalists if leans_back(entries, number)]
        finalists += [number for number in antecedents if number in selection.probabilities and number not in finalists]
        signals = {number: self._signals(number, selection, thread) for number in finalists}

        question = selection.line
        if self.encoders.can_rerank:
            relevance = self._relevance(wordings, pool, finalists)
            question = wordings[relevance.max(1).argmax()]
            for own, (as_typed, *resolved) in zip(signals.values(), relevance.T.tolist(), strict=True):
                own |= {"relevance": as_typed, "resolved": max(resolved, default=as_typed) - as_typed}
        items = {number: list_items(entries, number) for number in finalists}
        spans = self.read(question, {*finalists, *antecedents}.union(*items.values())) if is_question else {}
        if spans and self.reader and self.reader.model.config.can_abstain:
            for number, own in signals.items():
                *_, share, odds = max((spans.get(n, NO_SPAN) for n in (number, *items[number])), key=lambda s: s.odds)
                own |= {"span": share, "answerable": odds, "yes_or_no_answerable": odds * own["yes_or_no"]}
        return Evidence(signals, spans)

    def read(self, question: str, numbers: Iterable[int]) -> dict[int, Span]:
        if self.reader is None or len(question) > MAX_QUESTION_CHARACTERS:
            return {}
        return read(self.reader, question, self.library.entries, numbers)

    def _wordings(self, line: str, thread: Thread) -> list[str]:
        """The line, and then the line with each guess at what its pronoun stands for."""
        if not (thread.opening and follows_up(line)):
            return [line]
        # A subject without a capital is likely to be the word that the documents use most.
        nouns = sorted(re.findall(r"[\w-]+", thread.opening), key=lambda word: -self._frequency(word))
        subjects = (names(thread.opening)[:2] or nouns[:1]) + names(f"of {thread.answer}")[:1]
        return [*dict.fromkeys([line, *(with_subject(line, subject) for subject in subjects)])]

    def _frequency(self, word: str) -> int:
        return min(map(self.library.words.frequency, terms(word)), default=0)

    def _finalists(self, selection: Selection, wordings: list[str]) -> list[int]:
        """SKT's favourites, and the reranker's among those and the nearest sentences in words and in meaning."""
        line, pool, probabilities, _ = selection
        ranked = list(probabilities)
        finalists = [n for n in ranked[:BY_SELECTOR] if probabilities[n] >= 0.01 * probabilities[ranked[0]]]
        if self.encoders.can_rerank:
            alike = [ranked[place] for place in np.argsort(-self._similarity(line, ranked))[:NEAREST]]
            nearest = [number for number in pool.hits[:NEAREST] + alike if number in probabilities]
            listed = [*dict.fromkeys(ranked[:RERANKED] + nearest)]
            scores = self._relevance(wordings, pool, listed).max(0)
            finalists += [listed[place] for place in np.argsort(-scores)[:BY_RERANKER]]
        return [*dict.fromkeys(finalists)]

    def _similarity(self, line: str, numbers: list[int]) -> np.ndarray:
        if not self.encoders.can_embed:
            return np.zeros(len(numbers))
        vectors = self.encoders.embed([line, *(self.library.entries[number].sentence.plain for number in numbers)])
        return vectors[1:] @ vectors[0]

    def _relevance(self, wordings: list[str], pool: Pool, numbers: list[int]) -> np.ndarray:
        """The reranker's scores, (wordings, sentences). A sentence counts alone or after its lead, as is better."""
        entries, texts = self.library.entries, []
        reread = dict(zip(pool.numbers, with_subjects(pool.candidates), strict=True))
        for number in numbers:
            text = " ".join([reread[number], *(entries[item].sentence.plain for item in list_items(entries, number))])
            texts += [text, f"{lead(entries, number)} {text}".strip()]
        return np.stack([self.encoders.relevance(line, texts).reshape(-1, 2).max(1) for line in wordings])

    def _signals(self, number: int, selection: Selection, thread: Thread) -> Signals:
        line, entries, last = selection.line, self.library.entries, thread.last
        sentence = entries[number].sentence
        own = {*terms(f"{lead(entries, number)} {sentence.plain}")}
        about = own.union(entries.title_terms(number, sentence.headings))
        about.update(terms(entries[number - 1].sentence.plain) if leans_back(entries, number) else ())
        nearby = about.union(*(terms(entries[other].sentence.plain) for other in entries.around(number, 3, 2)))
        known = {term for term in terms(line) if self.library.words.frequency(term)}
        signals = {
            "selector": math.log(max(selection.probabilities[number], _LEAST)),
            "doubt": math.log(max(selection.doubt, _LEAST)),
            "covered": self._coverage(terms(line), own),
            "about": self._coverage(terms(subject_of(line)), about),
            "covered_nearby": self._coverage(terms(line), nearby),
            "known": self._coverage(terms(line), known),
            "unknown_name": any(known.isdisjoint(terms(name)) and terms(name) for name in names(line)),
            "length": math.log1p(len(terms(line))),
            "yes_or_no": asks_yes_or_no(line),
        }
        if self.encoders.can_embed:
            signals["similarity"] = self._similarity(line, [number])[0]
        follows = last is not None and follows_up(line)
        signals |= {
            "follows_up": follows,
            "same_document": follows and last in entries.document(number),
            "same_paragraph": follows and last in entries.paragraph(number),
            "same_sentence": follows and last == number,
            "on_topic": follows and self._coverage(terms(thread.topic), nearby),
        }
        return {name: float(value) for name, value in signals.items()}

    def _coverage(self, wanted: Iterable[str], held: Collection[str]) -> float:
        """The share of the wanted terms that are held. The rarer a term, the more it counts."""
        size, frequency = len(self.library.entries), self.library.words.frequency
        weights = {term: math.log(1 + size / (frequency(term) + 1)) for term in wanted}
        return math.fsum(weights[term] for term in weights if term in held) / sum(weights.values()) if weights else 1.0
