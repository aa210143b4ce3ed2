"""What the assistant says and shows, given what the search found."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from ...documents.languages import ENGLISH
from ...documents.outline import Node
from ...documents.sentences import page_at
from ...models.skt.pipeline_skt import SKTPipeline
from ...presets.backbones import MULTILINGUAL_SIZE
from ..indexing.entries import Entry
from ..indexing.index import Index
from ..indexing.mentions import Mentions
from ..ranking.results import Ranking
from .bare import Reply, bare_reply
from .citing import cite_passage, cite_source, cite_span, with_whole_values
from .excerpt import Excerpt, excerpt_around
from .section import REACH, Section
from .wording import quote, reword

SHOWN_PASSAGES, SHOWN_CANDIDATES = 3, 5
UNSURE_FROM = 0.2  # Below this confidence the closest passages are hardly worth a look.
UNSURE = "I'm not sure that the documents say. These passages come closest."
NOT_FOUND = "I can't find that in the documents."
ASK_IN_ENGLISH = (
    "The documents are in English, and the question seems not to be. Ask in English, or start with --multilingual "
    f"(multilingual=True in Python), which downloads {MULTILINGUAL_SIZE} of models."
)
NOTHING_MORE = "That is all I have on this. Ask me about something else."


class Outcome(NamedTuple):
    reply: Reply
    excerpt: Excerpt | None = None  # what the reply quotes, or else what came closest


@dataclass
class Replier:
    index: Index
    mentions: Mentions | None
    generator: SKTPipeline | None  # With none, a reply is the excerpt itself.

    def to_question(self, ranking: Ranking, min_confidence: float, explain: bool) -> Outcome:
        if not ranking.hits:
            return Outcome(bare_reply("not_found", NOT_FOUND, explain))
        best, confidence = ranking.best, ranking.confidence
        probabilities = {place.node.number: probability for place, probability in ranking.window.items()}
        excerpt = excerpt_around(self._section(best.hit.entry), best.node, probabilities, ranking.query.asks_how_to)
        answer, words = _exact_answer(ranking)
        focus = answer["end"] if answer else 0
        if confidence >= min_confidence:
            reply = self._answered(excerpt, explain, focus)
            reply["answer"] = answer
            is_english = best.hit.entry.passage.is_english and ranking.query.language in (ENGLISH, None)
            if self.generator and is_english:  # It writes no other language.
                worded = reword(self.generator, ranking.query.question.text, excerpt, confidence, words)
                reply["response"] = worded or reply["response"]
        elif confidence >= UNSURE_FROM:
            reply = bare_reply("unsure", UNSURE, explain)
        else:
            reply = bare_reply("not_found", NOT_FOUND, explain)
        reply |= {"confidence": confidence, "passages": self.passages(ranking, SHOWN_PASSAGES, focus)}
        if explain:
            reply["candidates"] = self._candidates(ranking, reply["sources"][:1])
        return Outcome(reply, excerpt if reply["status"] != "not_found" else None)

    def to_browsing(self, place: tuple[Entry, Node] | None, explain: bool) -> Outcome:
        if place is None:
            return Outcome(bare_reply("not_found", NOTHING_MORE, explain))
        entry, node = place
        shown = {own.number: float(own is node) for own in entry.passage.nodes}
        excerpt = excerpt_around(self._section(entry), node, shown, looks_back=False)
        following = self.index.neighbours(entry, 0, SHOWN_PASSAGES - 1)
        passages = [cite_passage(self.index, own, own.passage.nodes, own.id == entry.id) for own in following]
        reply: Reply = self._answered(excerpt, explain) | {"confidence": 1.0, "passages": passages}
        if explain:
            reply["candidates"] = [reply["sources"][0] | {"probability": 1.0}]
        return Outcome(reply, excerpt)

    def passages(self, ranking: Ranking, count: int, focus: int = 0) -> list[dict[str, Any]]:
        if not ranking.hits:
            return []
        nodes, score = [place.node for place in ranking.window], sum(ranking.window.values())
        others = zip(ranking.hits[1:count], ranking.probabilities[1:], strict=False)
        return [
            cite_passage(self.index, ranking.hits[0].entry, nodes, score, focus),
            *(cite_passage(self.index, hit.entry, hit.entry.passage.nodes, own.sum()) for hit, own in others),
        ]

    def _section(self, entry: Entry) -> Section:
        return Section(entry, self.index.neighbours(entry, REACH, REACH))

    def _answered(self, excerpt: Excerpt, explain: bool, focus: int = 0) -> Reply:
        entry, runs = excerpt.entry, excerpt.runs
        reply = bare_reply("answered", quote(excerpt, partial(self.index.text, entry.document)), explain)
        reply["sources"] = [cite_source(self.index, entry, run, explain, focus) for run in runs]
        if self.mentions:
            reply["entities"] = [
                mention | cite_span(reply["sources"][0]["path"], node, mention["start"], mention["end"])
                for node in runs[0]
                for mention in self.mentions.in_sentence(entry, node.number)
            ]
        return reply

    def _candidates(self, ranking: Ranking, cited: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The first source, and then the likeliest sentences outside it."""
        sentences = [
            (float(probability), hit, node)
            for hit, probabilities in zip(ranking.hits, ranking.probabilities, strict=True)
            for node, probability in zip(hit.entry.passage.nodes, probabilities, strict=True)
            if probability
        ]
        candidates = [source | {"probability": 0.0} for source in cited]
        for probability, hit, node in sorted(sentences, key=lambda sentence: -sentence[0]):
            if cited and hit.path == cited[0]["path"] and cited[0]["start"] <= node.sentence.start < cited[0]["end"]:
                candidates[0]["probability"] += probability
            elif len(candidates) < SHOWN_CANDIDATES:
                candidates.append(cite_source(self.index, hit.entry, [node], True) | {"probability": probability})
        return candidates


def _exact_answer(ranking: Ranking) -> tuple[dict[str, Any] | None, str]:
    """As the document writes it, and without markup."""
    if not ranking.answer:
        return None, ""
    best = ranking.best
    start, end = with_whole_values(best.plain, *ranking.answer)
    answer = cite_span(best.hit.path, best.node, start, end)
    return answer | {"page": page_at(best.node.sentence, answer["start"])}, best.plain[start:end]
