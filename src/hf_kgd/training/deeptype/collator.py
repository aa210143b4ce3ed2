"""Batches for training: the processor's, with informal texts and with what a name alone says."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import regex
import torch
from torch import Tensor
from transformers import BatchFeature

from ...models.deeptype.passages import Example, GoldMention
from ...models.deeptype.processing_deeptype import DeepTypeProcessor
from ...models.deeptype.ranking import UNTYPED
from ..common.steps import generators

_PUNCTUATION = regex.compile(r"[,.;:!?()\"]")


class DeepTypeCollator:
    """Collates linked-text rows, or the examples that `DeepTypeTrainer` makes of them.

    Args:
        examples: show how common each label is, for `name_trust`. Without them all count as equally common.
        informal_rate: the share of texts put in lower case. Half of them lose their punctuation.
        name_trust: learn only what the context adds to the link prior, which the loss trusts this far.
    """

    def __init__(
        self,
        processor: DeepTypeProcessor,
        examples: Sequence[Example | Mapping[str, Any]] = (),
        informal_rate: float = 0.0,
        name_trust: float | None = None,
    ) -> None:
        self.processor, self.informal_rate, self.name_trust = processor, informal_rate, name_trust
        sizes = torch.tensor([len(axis.labels) for axis in processor.system.axes])
        counts = Counter((m.written, m.gold) for e in self._examples(examples) for m in e.mentions if m.gold)
        # How common each label is in real text and in typed sentences, lest a style of writing count as evidence.
        frequency = torch.zeros(2, int(sizes.sum()))
        for (written, gold), count in counts.items():
            frequency[int(written), processor.flat_labels([gold])[0]] += count
        frequency += 1 + frequency.sum(1, keepdim=True) / len(sizes) / 1000
        self.frequency = torch.cat([part / part.sum(1, keepdim=True) for part in frequency.split(sizes.tolist(), 1)], 1)

    def __call__(self, rows: Sequence[Example | Mapping[str, Any]]) -> BatchFeature:
        originals, examples = self._examples(rows), []
        for row, example, rng in zip(rows, originals, generators(rows), strict=True):
            # A caller's row keeps every mention, so that each gets its prediction.
            mentions = [m for m in example.mentions if m.gold or not isinstance(row, Example)]
            examples.append(Example(self._restyled(example.text, rng), mentions))
        inputs = self.processor.collate(examples, links=originals)
        if self.name_trust is not None and "labels" in inputs:
            mentions = [mention for example in examples for mention in example.mentions]
            inputs["name_log_prior"] = self._name_prior(mentions, inputs, self.name_trust).log()
        return inputs

    def _examples(self, rows: Sequence[Any]) -> Sequence[Example]:
        return rows if all(isinstance(row, Example) for row in rows) else self.processor.with_golds(rows)

    def _restyled(self, text: str, rng: random.Random) -> str:
        if (draw := rng.random()) >= self.informal_rate:
            return text
        lower = "".join(character.lower()[0] for character in text)  # Offsets must hold, and İ grows.
        return _PUNCTUATION.sub(" ", lower) if draw < self.informal_rate / 2 else lower

    def _name_prior(self, mentions: Sequence[GoldMention], inputs: BatchFeature, trust: float) -> Tensor:
        overall = self.frequency[[int(mention.written) for mention in mentions]]
        typed = inputs["candidate_types"][:, 0] != UNTYPED
        places = inputs["candidate_mentions"][typed, None], inputs["candidate_types"][typed]
        by_name = torch.zeros_like(overall).index_put(places, inputs["candidate_log_prior"][typed, None].exp(), True)
        return trust * by_name + (1 - trust) * overall  # Without candidates, the softmax ignores the factor.
