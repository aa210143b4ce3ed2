"""Dialogues to training batches."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from ...models.skt import SKTProcessor
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Row, Turn, parse_dialogue
from ...models.skt.replying import given_choices
from ..common.steps import generators


def thin_pool(turn: Turn, size: int, rng: random.Random | None = None) -> Turn:
    """The turn with its golds and random others, `size` in all, in their own order."""
    golds = set(turn.labels) - {NO_KNOWLEDGE}
    others = [index for index in range(len(turn.knowledge)) if index not in golds]
    kept = sorted([*golds, *(rng or random).sample(others, min(max(size - len(golds), 0), len(others)))])
    labels = tuple(label if label == NO_KNOWLEDGE else kept.index(label) for label in turn.labels)
    return replace(turn, knowledge=tuple(turn.knowledge[index] for index in kept), labels=labels)


@dataclass
class SKTCollator:
    processor: SKTProcessor
    objective: str = "elbo"
    pool_size: int | None = None

    def __call__(self, rows: Sequence[Row | Dialogue]) -> dict[str, Any]:
        dialogues = [parse_dialogue(row) for row in rows]
        if self.objective == "generation":
            return given_choices(self.processor, [turn for dialogue in dialogues for turn in dialogue])
        rngs = generators(rows)
        if size := self.pool_size:
            pairs = zip(dialogues, rngs, strict=True)
            dialogues = [tuple(thin_pool(turn, size, rng) for turn in dialogue) for dialogue, rng in pairs]
        batch = dict(self.processor(dialogues, with_labels=self.objective == "elbo", warn=False))
        return batch | {"gumbel_noise": _gumbel_noise(batch["knowledge_mask"] & batch["turn_mask"][..., None], rngs)}


def _gumbel_noise(candidates: torch.Tensor, rngs: Sequence[random.Random]) -> torch.Tensor:
    """Noise for each real candidate, from its dialogue's generator: the padding, and so the batch, has no say."""
    counts = candidates.sum((1, 2)).tolist()
    noise = [np.random.default_rng(rng.getrandbits(64)).gumbel(size=n) for rng, n in zip(rngs, counts, strict=True)]
    return torch.zeros(candidates.shape).masked_scatter(candidates, torch.from_numpy(np.concatenate(noise)).float())
