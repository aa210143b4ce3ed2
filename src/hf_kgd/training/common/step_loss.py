"""A step's gradient is that of one batch, however many processes and accumulated batches share its examples.

A loss is a sum of means. Each batch's mean is weighted by its share of the items in the whole step.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from .steps import SeededExamples

Inputs = Mapping[str, Any]
Collator = Callable[[Any], Inputs]
ItemCounter = Callable[[Any, Inputs], list[int]]


class CountedBatch(dict):
    """A model's inputs, and for each term of its loss the number of items that the term is a mean of."""

    counts: Tensor
    weights: Tensor  # of the terms, once the step's other batches are known


def collate_and_count(collator: Collator, count: ItemCounter, examples: SeededExamples) -> CountedBatch:
    batch = CountedBatch(collator(examples))
    batch.counts = torch.tensor(count(examples, batch), dtype=torch.float32) * (not examples.is_filler)
    return batch


def weigh_batches(batches: Sequence[Any], accelerator: Accelerator) -> None:
    """Trainer and DDP take the mean over a step's batches and processes, so an average batch gets the weight 1."""
    if batches and isinstance(batches[0], CountedBatch):
        counts = torch.stack([batch.counts for batch in batches]).to(accelerator.device)
        for batch, weights in zip(batches, (counts / accelerator.gather(counts).mean(0)).nan_to_num(0.0), strict=True):
            batch.weights = weights


def weighted_loss(model: nn.Module, batch: Inputs) -> AbstractContextManager:
    """Within this context, the model's loss has the batch's weights, also for a subclass's own `compute_loss`."""
    if not hasattr(batch, "weights"):
        return nullcontext()

    def apply(module: nn.Module, inputs: Any, outputs: Any) -> None:
        if outputs.get("loss") is not None:
            outputs["loss"] = (batch.weights * loss_terms(outputs)).sum()

    return model.register_forward_hook(apply)


def loss_terms(outputs: Mapping[str, Any]) -> Tensor:
    return outputs.get("losses", outputs["loss"])
