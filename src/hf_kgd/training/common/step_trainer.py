"""A step's gradient is that of one batch, however many processes and accumulated batches share its examples."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from accelerate.utils import gather_object
from torch import Tensor, nn
from transformers import Trainer

from .steps import Batch, Draw, StepLoader, StepSampler
from .streams import blocks

Inputs = Mapping[str, Any]


class StepTrainer(Trainer):
    """A loss is a sum of means. Each batch's mean is weighted by its share of the items in the whole step."""

    _weights: Tensor | None = None

    @staticmethod
    def _count(examples: Sequence[Any], inputs: Inputs) -> list[int]:
        """How many items each term of the loss is a mean of. A model with several terms returns them as `losses`."""
        return [len(examples)]

    def _lengths(self, examples: Sequence[Any]) -> list[int]:
        raise NotImplementedError

    def _groups_by_length(self) -> bool:
        return False

    def get_train_dataloader(self) -> StepLoader:
        if self.train_dataset is None:
            raise ValueError("Training needs a train_dataset.")
        grouped = self._groups_by_length() or self.args.train_sampling_strategy != "random"
        size = self._train_batch_size
        size = max(size // self.args.world_size, 1) if self.accelerator.split_batches else size
        sampler = StepSampler(self.train_dataset, self.args, size, self._lengths if grouped else None)
        return StepLoader(sampler, partial(_collate, self.data_collator, self._count))

    def get_resumed_dataloader(self, dataloader: StepLoader, num_batches: int) -> StepLoader:
        return StepLoader(replace(dataloader.sampler, skip=num_batches), dataloader.collate_fn)

    def get_batch_samples(self, epoch_iterator: Iterator, num_batches: int, device: torch.device) -> tuple[list, Any]:
        batches, num_items = super().get_batch_samples(epoch_iterator, num_batches, device)
        if batches and isinstance(batches[0], Batch) and not self.compute_loss_func:
            # Trainer and DDP take the mean over batches and processes, so an average batch has the weight 1.
            average = self.accelerator.gather(torch.stack([batch.counts for batch in batches]).to(device)).mean(0)
            for batch in batches:
                batch.weights = (batch.counts.to(device) / average).nan_to_num(0.0)
        return batches, num_items

    def training_step(self, model: nn.Module, inputs: Inputs, num_items_in_batch: Any = None) -> Tensor:
        self._weights = getattr(inputs, "weights", None)
        try:
            loss = super().training_step(model, inputs, num_items_in_batch)
        finally:
            self._weights = None
        return self.accelerator.reduce(loss, "mean")  # Else `train_loss` would end on one process's share.

    def compute_loss(
        self, model: nn.Module, inputs: Inputs, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        loss, outputs = super().compute_loss(model, inputs, True, num_items_in_batch)
        if self._weights is not None:
            loss = (self._weights * outputs.get("losses", loss)).sum()
        return (loss, outputs) if return_outputs else loss

    @torch.no_grad()
    def _loss_metric(self, examples: Sequence[Any], collator: Callable[[Any], Inputs]) -> dict[str, float]:
        """The `loss` of all processes' `examples` as one batch, if there are any."""
        model = self.accelerator.unwrap_model(self.model).eval()
        parts = []
        for part in blocks(examples, self.args.eval_batch_size):
            inputs = collator(part)
            outputs, counts = model(**self._prepare_inputs(inputs)), torch.tensor(self._count(part, inputs))
            parts.append([(counts * outputs.get("losses", outputs.loss).double().cpu()).tolist(), counts.tolist()])
        if not (parts := gather_object(parts)):
            return {}
        sums, counts = torch.tensor(parts, dtype=torch.float64).sum(0)
        return {"loss": (sums / counts.clamp(min=1)).sum().item()}


def _collate(collator: Callable[[Draw], Inputs], count: Callable[[Draw, Inputs], list[int]], draw: Draw) -> Batch:
    batch = Batch(collator(draw))
    batch.counts = torch.tensor(count(draw, batch), dtype=torch.float32) * (not draw.is_filler)
    return batch
