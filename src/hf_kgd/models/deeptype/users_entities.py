"""What the decline head needs for a user's own entities: their example sentences, and each mention's sentence."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import regex
import torch
from torch import Tensor
from transformers.utils import logging

from .declining import USERS_NAME, casing
from .knowledge_base import ExampleSentence
from .passages import Mention, Option, Passage

logger = logging.get_logger("transformers.hf_kgd")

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
        self._has_warned = False

    def __reduce__(self) -> tuple[type, tuple[Any, Any]]:
        return type(self), (self._model, self._processor)

    def inputs(self, passages: Sequence[Passage], decline: bool) -> dict[str, Tensor | None]:
        """More arguments for the model, beside the processor's. Without `decline`, only examples need any."""
        options = [option for passage in passages for mention in passage.mentions for option in mention.options]
        entities = [option.entity for option in options]
        examples = self._processor.knowledge_base.examples(entities)
        if decline:
            self._warn_of_unlabelled([option for option in options if option.entity not in examples])
        return {
            "candidate_prototypes": self._prototypes(entities, examples) if examples else None,
            "sentence_features": self._sentences(passages) if decline or examples else None,
        }

    def _warn_of_unlabelled(self, options: Sequence[Option]) -> None:
        """`kb add` warns of a missing type, but cannot know which types a model has labels for."""
        for option in options:
            if not self._has_warned and option.naming == USERS_NAME and option.labels and not any(option.labels):
                self._has_warned = True
                logger.warning(
                    f"This model has no label for the type of {option.entity[:60]!r}, so it cannot tell it from other "
                    "meanings of its name. Give it a narrower class, or example sentences."
                )

    def _prototypes(self, entities: Sequence[str], examples: Mapping[str, Sequence[ExampleSentence]]) -> Tensor:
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
