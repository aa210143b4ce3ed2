"""Dialogues to training batches."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from ...errors import InputError
from ...models.skt import SKTProcessor
from ...models.skt.dialogue_inputs import dialogues_of
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Row, Turn
from ...models.skt.replying import given_choices
from ..common.steps import generators
from .arguments import OBJECTIVES


def thin_pool(turn: Turn, size: int, rng: random.Random | None = None) -> Turn:
    """The turn with its golds and random others, `size` in all, in their own order."""
    golds = set(turn.labels) - {NO_KNOWLEDGE}
    others = [index for index in range(len(turn.knowledge)) if index not in golds]
    kept = sorted([*golds, *(rng or random).sample(others, min(max(size - len(golds), 0), len(others)))])
    labels = tuple(label if label == NO_KNOWLEDGE else kept.index(label) for label in turn.labels)
    return replace(turn, knowledge=tuple(turn.knowledge[index] for index in kept), labels=labels)


@dataclass
class SKTCollator:
    """Makes a batch of rows, for any Trainer. Unlike the processor alone, it can thin pools and leave out a part.

    Args:
        objective: "elbo", "selection" (no replies to learn) or "generation" (each labelled turn alone, with its gold).
        pool_size: Keep a turn's golds and random others, this many in all.
    """

    processor: SKTProcessor
    objective: str = "elbo"
    pool_size: int | None = None

    def __post_init__(self) -> None:
        if self.objective not in OBJECTIVES:
            raise InputError(f"objective is {self.objective!r}. Choose one of {', '.join(OBJECTIVES)}.")

    def __call__(self, rows: Sequence[Row | Dialogue]) -> dict[str, Any]:
        dialogues = list(dialogues_of(rows))
        if isinstance(rows[0], Mapping):  # Whoever parsed the rows has already reported on them.
            self.processor.warn_about_truncation(dialogues)
        if self.objective == "generation":
            if not (labelled := [turn for dialogue in dialogues for turn in dialogue if turn.labels]):
                raise InputError('No turn of this batch has "labels", which generation needs. Leave out such rows.')
            return given_choices(self.processor, labelled)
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
