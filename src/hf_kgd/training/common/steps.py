"""Which examples a step learns from, and its random choices. Neither depends on how the step is split up."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset, Sampler
from transformers import TrainingArguments
from transformers.trainer_pt_utils import get_length_grouped_indices
from transformers.trainer_utils import has_length

from .streams import ExampleStream


class SeededExamples(list):
    """The examples of one batch, and a seed for each. A filler keeps a process in step that has none left."""

    seeds: Sequence[str]
    is_filler: bool


def generators(examples: Sequence[Any]) -> list[random.Random]:
    """For a collator: each example's own source of random numbers, the same in whichever batch it is."""
    seeds = examples.seeds if isinstance(examples, SeededExamples) else [str(random.random()) for _ in examples]
    return [random.Random(seed) for seed in seeds]


@dataclass
class StepSampler(Sampler[SeededExamples]):
    """Cuts an epoch into steps, and gives this process its part of each. No example is repeated to even them out.

    Args:
        examples: a list, or a stream, which keeps its order. A stream without a length is one endless epoch.
        lengths: measures the examples, if a step's should be of similar length.
    """

    examples: Any
    args: TrainingArguments
    batch_size: int
    lengths: Callable[[Any], list[int]] | None = None
    epoch: int = 0

    def __post_init__(self) -> None:
        self.seed = self.args.seed if self.args.data_seed is None else self.args.data_seed
        self.width = self.batch_size * self.args.world_size
        self.step_size = self.width * self.args.gradient_accumulation_steps

    def __len__(self) -> int:
        size = len(self.examples)
        return math.ceil((size - size % self.step_size * self.args.dataloader_drop_last) / self.width)

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[SeededExamples]:
        numbered = enumerate(self._in_order())
        while step := list(islice(numbered, self.step_size)):
            if self.args.dataloader_drop_last and len(step) < self.step_size:
                return
            for start in range(0, len(step), self.width):
                own = step[start + self.args.process_index : start + self.width : self.args.world_size]
                places, examples = zip(*(own or step[:1]), strict=True)
                batch = SeededExamples(examples)
                batch.seeds, batch.is_filler = [f"{self.seed} {self.epoch} {place}" for place in places], not own
                yield batch

    def _in_order(self) -> Iterator[Any]:
        if isinstance(self.examples, ExampleStream):
            epochs = [self.epoch] if has_length(self.examples) else count()
            return (example for epoch in epochs for example in self.examples.read(epoch))
        if self.args.train_sampling_strategy == "sequential":
            return iter(self.examples)
        generator = torch.Generator().manual_seed(self.seed + self.epoch)
        if self.lengths:
            order = get_length_grouped_indices(self.lengths(self.examples), self.step_size, generator=generator)
        else:
            order = torch.randperm(len(self.examples), generator=generator).tolist()
        return (self.examples[place] for place in order)


class StepLoader(DataLoader):
    """Collates a `StepSampler`'s batches. It is this process's own already, so accelerate must not split it."""

    batch_sampler: Any

    def __init__(self, sampler: StepSampler, collate: Callable[[Any], Any]) -> None:
        args = sampler.args
        super().__init__(
            _PassThrough(len(sampler.examples) if has_length(sampler.examples) else 0),
            batch_sampler=sampler,
            collate_fn=collate,
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory,
            persistent_workers=args.dataloader_persistent_workers,
            prefetch_factor=args.dataloader_prefetch_factor,
            multiprocessing_context=args.dataloader_multiprocessing_context,
            generator=torch.Generator().manual_seed(sampler.seed + args.process_index),  # The global one is dropout's.
        )

    def set_epoch(self, epoch: int) -> None:
        self.batch_sampler.set_epoch(epoch)


@dataclass
class _PassThrough(Dataset):
    """The sampler gives examples and not indices, as a stream has none. Trainer asks only for their number."""

    size: int

    def __len__(self) -> int:
        return self.size

    def __getitems__(self, examples: SeededExamples) -> SeededExamples:
        return examples
