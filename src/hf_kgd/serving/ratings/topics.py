"""The topics that a rater can chat about, and the knowledge that a model is given for each turn."""

from collections.abc import Sequence

import bm25s

from ...errors import InputError
from ...models.skt.dialogue_rows import Candidate
from .dialogues import read_topical_dialogues
from .items import on_one_line

RETRIEVED_PASSAGES = 7  # for each utterance, as in Wizard of Wikipedia
MAX_RETRIEVED_SENTENCES = 200  # for each utterance


class Topics:
    """A passage is a pool's sentences under one title. The first passage with a title stands for all."""

    def __init__(self, source: str) -> None:
        self._passages: dict[str, list[Candidate]] = {}
        self._own: dict[str, list[Candidate]] = {}
        for _, _, topic, turns in read_topical_dialogues(source):
            for turn in turns:
                for title in dict.fromkeys(title for title, _ in turn.knowledge if title not in self._passages):
                    self._passages[title] = [sentence for sentence in turn.knowledge if sentence.title == title]
            pool = next((turn.knowledge for turn in turns if turn.knowledge), ())
            if pool and (name := topic or pool[0].title).strip():
                self._own.setdefault(on_one_line(name), [own for own in pool if own.title == name] or [*pool])
        if not self._own:
            raise InputError(f'{source} has no topics. Give its rows a "topic", and their turns some "knowledge".')
        self.names = list(self._own)
        self._passages.pop("", None)
        self._titles = list(self._passages)
        words = [_words(" ".join([title, *(text for _, text in own)])) for title, own in self._passages.items()]
        self._index = bm25s.BM25() if any(words) else None
        if self._index:
            self._index.index(words, show_progress=False)

    def pool(self, topic: str, utterances: Sequence[str]) -> list[dict[str, str]]:
        """The topic's own sentences, then the passages that are retrieved for each utterance."""
        found = [sentence for utterance in utterances for sentence in self._retrieve(utterance)]
        return [sentence._asdict() for sentence in dict.fromkeys([*self._own[topic], *found])]

    def _retrieve(self, utterance: str) -> list[Candidate]:
        if not self._index or not (words := _words(utterance)):
            return []
        scores = self._index.get_scores(words)
        sentences: list[Candidate] = []
        for best in (-scores).argsort(kind="stable")[:RETRIEVED_PASSAGES]:
            passage = self._passages[self._titles[best]]
            if scores[best] > 0 and len(sentences) + len(passage) <= MAX_RETRIEVED_SENTENCES:
                sentences += passage
        return sentences


def _words(text: str) -> list[str]:
    return bm25s.tokenize(text, return_ids=False, show_progress=False)[0]
