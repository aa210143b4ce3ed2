"""What the decline head needs for a user's own entities: their example sentences, and each mention's sentence."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import regex
import torch
from torch import Tensor

from .declining import USERS_NAME, casing
from .knowledge_base import ExampleSentence
from .passages import Mention, Passage

_CACHED_EXAMPLES = 4096
_SENTENCES_AT_ONCE = 16
_MAX_SIDE_CHARACTERS = 300
# A stop, unless it ends an initial or a title such as "Dr."; or the end of a line too short to have been wrapped.
_BETWEEN_SENTENCES = regex.compile(
    r"(?<=(?:[!?]|(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St|Inc|Ltd|e\.g|i\.e))\.)[\"')\u201d]?)\s+|(?<=^.{0,60})\n",
    regex.MULTILINE,
)


def own_sentence(text: str, start: int, end: int) -> Passage:
    r"""A mention with its sentence alone.

    >>> [own_sentence(text, 11, 15).text for text in ("It is. Dr. Java came. So.", "A title\nOn Java\nmore")]
    ['Dr. Java came.', 'On Java']
    """
    left, right = max(start - _MAX_SIDE_CHARACTERS, 0), min(end + _MAX_SIDE_CHARACTERS, len(text))
    for gap in _BETWEEN_SENTENCES.finditer(text, left, right):
        if gap.end() <= start:
            left = gap.end()
        elif gap.start() >= end:
            right = gap.start()
            break
    return Passage(text[left:right], [Mention(start - left, end - left)])


class UsersEntities:
    """Reads an example when a text first has a candidate that needs it, so a knowledge base suits any model."""

    def __init__(self, model: Any, processor: Any) -> None:
        self._model, self._processor = model, processor
        self._example_vector = lru_cache(_CACHED_EXAMPLES)(self._read_example)

    def __reduce__(self) -> tuple[type, tuple[Any, Any]]:
        return type(self), (self._model, self._processor)

    def inputs(self, passages: Sequence[Passage]) -> dict[str, Tensor | None]:
        """More arguments for the model, beside the processor's."""
        return {"candidate_prototypes": self._prototypes(passages), "sentence_features": self._sentences(passages)}

    def _prototypes(self, passages: Sequence[Passage]) -> Tensor | None:
        entities = [option.entity for passage in passages for m in passage.mentions for option in m.options]
        if not (examples := self._processor.knowledge_base.examples(entities)):
            return None
        means = {entity: torch.stack([*map(self._example_vector, own)]).mean(0) for entity, own in examples.items()}
        nothing = torch.zeros(self._model.config.decline_size)
        return torch.stack([means.get(entity, nothing) for entity in entities])

    def _sentences(self, passages: Sequence[Passage]) -> Tensor | None:
        """Next to a sentence about the product, "cut me some slack" would read as the product too."""
        mentions, sentences = [(p.text, m) for p in passages for m in p.mentions], {}
        for place, (text, mention) in enumerate(mentions):
            if any(option.naming == USERS_NAME for option in mention.options):
                sentence = own_sentence(text, mention.start, mention.end)
                if sentence.text.strip() != text.strip():
                    sentences[place] = sentence
        if not sentences:
            return None
        places = sorted(sentences, key=lambda place: len(sentences[place].text))  # Batches then need little padding.
        batches = (places[first : first + _SENTENCES_AT_ONCE] for first in range(0, len(places), _SENTENCES_AT_ONCE))
        features = torch.cat([self._features([sentences[place] for place in batch]) for batch in batches])
        return features.new_zeros(len(mentions), features.shape[1]).index_put((torch.tensor(places),), features)

    @torch.no_grad()
    def _read_example(self, example: ExampleSentence) -> Tensor:
        features = self._features([Passage(example.text, [Mention(example.start, example.end)])])
        vectors = self._model.decline_head(features, torch.tensor([casing(*example)], device=features.device))
        return torch.nn.functional.normalize(vectors.float())[0].cpu()

    @torch.no_grad()
    def _features(self, passages: Sequence[Passage]) -> Tensor:
        inputs = self._processor.encode(passages)[0].to(self._model.device)
        return self._model(**inputs, return_dict=True).mention_features
