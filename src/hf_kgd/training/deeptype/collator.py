"""Batches of examples, with all that the losses need."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

import regex
import torch
from torch import Tensor

from ...models.deeptype.modeling_deeptype import BEGINS, GOES_ON, NO_LABEL, OUTSIDE
from ...models.deeptype.processing_deeptype import DeepTypeProcessor
from ...models.deeptype.windows import Window
from ..common.steps import generators
from .examples import Example, GoldMention

_CAPITALISED = regex.compile(r"(?<=[^\s.!?]\s*)\b\p{Lu}\w+")
_PUNCTUATION = regex.compile(r"[,.;:!?()\"]")


class DeepTypeCollator:
    def __init__(
        self, processor: DeepTypeProcessor, examples: Sequence[Example], informal_rate: float, name_trust: float | None
    ) -> None:
        self.processor, self.informal_rate, self.name_trust = processor, informal_rate, name_trust
        sizes = torch.tensor([len(axis.labels) for axis in processor.system.axes])
        counts = Counter((m.written, m.gold) for example in examples for m in example.mentions if m.gold)
        # How common each label is in real text and in typed sentences, lest a style of writing count as evidence.
        frequency = torch.zeros(2, int(sizes.sum()))
        for (written, gold), count in counts.items():
            frequency[int(written), processor.flat_labels([gold])[0]] += count
        frequency += 1 + frequency.sum(1, keepdim=True) / len(sizes) / 1000
        self.frequency = torch.cat([part / part.sum(1, keepdim=True) for part in frequency.split(sizes.tolist(), 1)], 1)

    def __call__(self, examples: list[Example]) -> dict[str, Any]:
        drawn = zip(examples, generators(examples), strict=True)
        typed = [Example(self._restyled(e.text, rng), [m for m in e.mentions if m.gold]) for e, rng in drawn]
        inputs, windows = self.processor.encode(typed)
        mentions = [mention for example in typed for mention in example.mentions]
        is_gold = [option.labels == mention.gold for mention in mentions for option in mention.options]
        inputs |= {
            "labels": self.processor.flat_labels([mention.gold for mention in mentions]),
            "gold_candidates": torch.tensor(is_gold, dtype=torch.bool).nonzero()[:, 0],
            "token_tags": _token_tags(examples, windows, inputs["attention_mask"].shape[1]),
        }
        if self.name_trust is not None:
            inputs["label_log_prior"] = self._label_prior(mentions, inputs, self.name_trust).log()
        return inputs

    def _restyled(self, text: str, rng: random.Random) -> str:
        if (draw := rng.random()) >= self.informal_rate:
            return text
        lower = "".join(character.lower()[0] for character in text)  # Offsets must hold, and İ grows.
        return _PUNCTUATION.sub(" ", lower) if draw < self.informal_rate / 2 else lower

    def _label_prior(self, mentions: Sequence[GoldMention], inputs: dict[str, Any], trust: float) -> Tensor:
        overall = self.frequency[[int(mention.written) for mention in mentions]]
        places = inputs["candidate_mentions"][:, None], inputs["candidate_labels"]
        by_name = torch.zeros_like(overall).index_put(places, inputs["candidate_log_prior"].exp()[:, None], True)
        return trust * by_name + (1 - trust) * overall  # Without candidates, the softmax ignores the factor.


def _token_tags(examples: Sequence[Example], windows: Sequence[Window], length: int) -> Tensor:
    """Wikipedia links a name only once, so a capitalised word without a link proves nothing."""
    by_character = []
    for example in examples:
        tags = [OUTSIDE] * (len(example.text) + 1)
        for word in _CAPITALISED.finditer(example.text):
            tags[word.start() : word.end()] = [NO_LABEL] * len(word.group())
        for mention in example.mentions:
            tags[mention.start : mention.end] = [BEGINS] + [GOES_ON] * (mention.end - mention.start - 1)
        by_character.append(tags)
    rows = []
    for window in windows:
        tags = by_character[window.passage]
        # Some tokenizers count the space before a word as its first character.
        row = [BEGINS if BEGINS in tags[start:end] else tags[max(end - 1, start)] for start, end in window.offsets]
        rows.append([NO_LABEL] * window.first + row + [NO_LABEL] * (length - window.first - len(row)))
    return torch.tensor(rows)
