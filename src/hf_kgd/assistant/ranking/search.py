"""GNR's beam search, from passage to sentence to span. Each step costs more, and scores only the last one's beam.

A path's score combines the features of all its steps. One softmax normalises it over every path and "no answer".
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from ...documents.scripts import COLONS
from ...models.gnr.search import Limit, keep_best
from ..indexing.entries import titled
from ..indexing.index import Index
from ..indexing.shelf import Shelf
from ..networks import Reranker
from ..understanding.query import Query, understand
from ..understanding.thread import Thread
from .cells import pick_cell
from .confidence import answer_features, answerable_odds, confidence_features, multilingual_features
from .prior import add_history, gate_features
from .reader import LOWEST_ODDS, Reader, Span
from .results import Ranking, SentenceRef
from .retriever import DEPTH, Hit, retrieve
from .scorers import Scorer, log_softmax, sigmoid
from .superseded import is_superseded
from .window import best_window

PASSAGE_BEAM, SENTENCE_BEAM, READER_BEAM = Limit(6, margin=5.5), Limit(5, margin=4.0), Limit(5, margin=3.5)
_MULTILINGUAL_WIDTH = 4
SNIPPET_LENGTH, READING_LENGTH = 260, 460  # characters: of each passage for the reranker, and in all for the reader
RERANKER_WEIGHT = 0.4  # against the prior's log-probability, while the beam is pruned
FOLLOWS_UP, ANSWER_THRESHOLD = 0.5, 0.6  # thresholds of probabilities


@dataclass
class Ranker:
    index: Index
    shelf: Shelf
    reranker: Reranker
    reader: Reader | None
    scorers: Mapping[str, Scorer]
    corrects_spelling: bool = True  # It takes an English vocabulary to tell a slip from a word that the documents lack.
    passage_beam: Limit = PASSAGE_BEAM
    sentence_beam: Limit = SENTENCE_BEAM

    @classmethod
    def multilingual(cls, index: Index, shelf: Shelf, reranker: Reranker, scorers: Mapping[str, Scorer]) -> "Ranker":
        """Its reranker has twice the layers of the English one, so its beams are narrower."""
        return cls(
            index,
            shelf,
            reranker,
            reader=None,
            scorers=scorers,
            corrects_spelling=False,
            passage_beam=Limit(_MULTILINGUAL_WIDTH, PASSAGE_BEAM.margin),
            sentence_beam=Limit(_MULTILINGUAL_WIDTH, SENTENCE_BEAM.margin),
        )

    def understand(self, line: str, thread: Thread) -> Query:
        return understand(line, thread, self.shelf, self.corrects_spelling and self.shelf.is_english)

    def candidates(self, query: Query, depth: int = DEPTH) -> Ranking:
        """The retrieved passages in the order of the prior, which runs no large network."""
        hits = retrieve(query, self.index, self.shelf, depth)
        gate = gate_features(query, hits)
        follow_up = sigmoid(self.scorers["follow_up"](gate)) if gate else 0.0
        for hit in hits:
            add_history(query, hit, follow_up)
            hit.features |= query.features | {"follow_up": follow_up}
            hit.sentences["sentence_prior"] = log_softmax(self.scorers["sentence_prior"](hit.sentences))
        scores = [self.scorers["passage_prior"](hit.features) for hit in hits]
        for hit, score in zip(hits, log_softmax(scores) if hits else [], strict=True):
            hit.features["passage_prior"] = score
        return Ranking(query, follow_up, sorted(hits, key=lambda hit: -hit.features["passage_prior"]))

    def search(self, candidates: Ranking, beam: Limit | None = None) -> Ranking:
        query, follow_up, hits = candidates.query, candidates.follow_up, candidates.hits
        if not hits:
            return candidates
        kept = [
            hits[place] for place in _prune([hit.features["passage_prior"] for hit in hits], beam or self.passage_beam)
        ]
        scores = self._rerank_passages(query, follow_up, kept)
        scores = self._rerank_sentences(query, scores)
        ranking = Ranking(query, follow_up, hits, spans=self._read(query, kept, scores))
        # A reader that cannot abstain says nothing on whether there is an answer, and only marks the span.
        variant = "" if self.reader and self.reader.can_abstain else "_without_reader"
        normalise_paths(ranking, self.scorers[f"path{variant}"])
        features = confidence_features(ranking, answerable_odds(query, self.scorers)) | multilingual_features(ranking)
        ranking.confidence = sigmoid(self.scorers[f"confidence{variant}"](features))
        ranking.answer = self._answer(ranking) if self.reader else None
        return ranking

    def _rerank_passages(self, query: Query, follow_up: float, hits: list[Hit]) -> dict[SentenceRef, float]:
        has_context = follow_up > FOLLOWS_UP and not query.features["fragment"]
        question = f"{query.thread.topic} {query.completed}" if has_context else query.completed
        logits = self.reranker(question, [_snippet(hit) for hit in hits])
        scores = log_softmax([hit.features["passage_prior"] for hit in hits] + RERANKER_WEIGHT * logits)
        for hit, logit, score in zip(hits, logits, scores, strict=True):
            hit.features |= {
                "reranker": logit * (not has_context),
                "reranker_in_context": logit * has_context,
                "has_context": float(has_context),
                "reranker_lag": logit - logits.max(),
                "passage_score": score,
            }
        return {
            SentenceRef(hit, position): hit.features["passage_score"] + prior
            for hit in hits
            for position, prior in enumerate(hit.sentences["sentence_prior"] + hit.penalty)
        }

    def _rerank_sentences(self, query: Query, scores: dict[SentenceRef, float]) -> dict[SentenceRef, float]:
        places = _best_sentences(scores, self.sentence_beam)
        texts = [
            titled(place.hit.entry.titles[-1:], " ".join(own.plain for own in _with_lead_in(place))) for place in places
        ]
        logits = dict(zip(places, self.reranker(query.completed, texts), strict=True))
        _add_logit_features({place.hit for place in scores}, "sentence_reranker", logits)
        return {place: scores[place] + RERANKER_WEIGHT * logit for place, logit in logits.items()}

    def _read(self, query: Query, hits: list[Hit], scores: dict[SentenceRef, float]) -> dict[SentenceRef, Span]:
        if self.reader is None:
            return {}
        chosen = list[SentenceRef]()
        for place in _best_sentences(scores, READER_BEAM):
            more = [*dict.fromkeys([*chosen, *_with_lead_in(place), *_sentences_under(place)])]
            if not chosen or sum(len(own.plain) for own in more) <= READING_LENGTH:
                chosen = more
        chosen.sort(key=lambda place: (place.hit.entry.id, place.position))
        found = self.reader(query.completed, [(place.hit.entry, place.node) for place in chosen])
        odds = {
            own: max(span.odds, LOWEST_ODDS) if span else LOWEST_ODDS for own, span in zip(chosen, found, strict=True)
        }
        _add_logit_features({*hits}, "reader", odds)
        return {place: span for place, span in zip(chosen, found, strict=True) if span}

    def _answer(self, ranking: Ranking) -> tuple[int, int] | None:
        span, features = ranking.spans.get(best := ranking.best), answer_features(ranking)
        offsets = (span.start, span.end) if span else None
        cell = pick_cell(ranking.query.question.terms, best.node.sentence, offsets)
        if cell and not ranking.query.features["yes_or_no"]:
            return cell
        if not offsets or is_superseded(ranking.query.completed, best.plain, *offsets):
            return None
        return offsets if features and sigmoid(self.scorers["answer"](features)) >= ANSWER_THRESHOLD else None


def normalise_paths(ranking: Ranking, scorer: Scorer) -> None:
    """Normalise the paths' scores globally, and sort the hits by probability. Pruned hits get 0, and come last."""
    beam = [hit for hit in ranking.hits if hit.is_reranked]
    dropped = [hit for hit in ranking.hits if not hit.is_reranked]
    scores = {hit: scorer(hit.features | hit.sentences) + hit.penalty for hit in beam}
    total = np.logaddexp.reduce(np.concatenate([[0.0], *scores.values()]))  # "No answer" scores 0.
    beam.sort(key=lambda hit: -np.logaddexp.reduce(scores[hit]))
    ranking.hits = beam + dropped
    ranking.probabilities = [np.exp(scores[hit] - total) for hit in beam]
    ranking.probabilities += [np.zeros(len(hit.entry.passage.nodes)) for hit in dropped]
    ranking.window = best_window(ranking)


def _prune(scores: Sequence[float], limit: Limit) -> list[int]:
    return keep_best(torch.tensor([scores]), limit)[1][0].tolist()


def _best_sentences(scores: dict[SentenceRef, float], limit: Limit) -> list[SentenceRef]:
    places = [*scores]
    return [places[number] for number in _prune([*scores.values()], limit)]


def _snippet(hit: Hit) -> str:
    """The passage's likeliest sentences. They rank it as well as all of it would, in half the time."""
    texts, kept, length = [node.sentence.plain for node in hit.entry.passage.nodes], list[int](), 0
    for position in np.argsort(-hit.sentences["sentence_prior"] - hit.penalty, kind="stable"):
        if not kept or length + len(texts[position]) <= SNIPPET_LENGTH:
            kept.append(position)
            length += len(texts[position])
    return titled(hit.entry.titles[-3:], " ".join(texts[position] for position in sorted(kept)))


def _with_lead_in(place: SentenceRef) -> list[SentenceRef]:
    """The sentence, preceded by the one that it depends on: its list's lead-in, or the FAQ question that it answers."""
    hit, first = place.hit, place.hit.entry.passage.nodes[0].number
    if place.position and hit.sentences["asks"][place.position - 1]:
        return [SentenceRef(hit, place.position - 1), place]
    lead_in = place.node.lead_in
    return [SentenceRef(hit, lead_in - first), place] if lead_in is not None and lead_in >= first else [place]


def _sentences_under(place: SentenceRef) -> list[SentenceRef]:
    """The first sentences under a lead-in or a question, since neither holds an answer itself."""
    following = [SentenceRef(place.hit, own) for own in range(len(place.hit.entry.passage.nodes))][place.position + 1 :]
    if place.hit.sentences["asks"][place.position]:
        return following[:1]
    return [own for own in following[:2] if own.node.lead_in == place.node.number and place.plain.endswith(COLONS)]


def _add_logit_features(hits: set[Hit], name: str, logits: dict[SentenceRef, float]) -> None:
    """A network's logits as features: the value, its gap to the best (`_lag`), and whether it was scored (`_seen`)."""
    best = max(logits.values())
    for hit in hits:
        own = np.array(
            [logits.get(SentenceRef(hit, position), np.nan) for position in range(len(hit.entry.passage.nodes))]
        )
        seen = ~np.isnan(own)
        hit.sentences |= {name: np.nan_to_num(own), f"{name}_lag": np.nan_to_num(own - best), f"{name}_seen": seen}
        hit.features |= {
            f"top_{name}": best,
            f"passage_{name}_lag": own[seen].max() - best if seen.any() else 0.0,
            f"passage_{name}_seen": float(seen.any()),
        }
