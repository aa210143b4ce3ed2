"""Training on rows that are read as they are needed."""

import logging
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import datasets
from torch.utils.data import IterableDataset
from tqdm import tqdm
from transformers import TrainingArguments

from ...errors import InputError

logger = logging.getLogger(__name__)

BLOCK_ROWS = 1000


def is_stream(rows: Any) -> bool:
    return isinstance(rows, datasets.IterableDataset | IterableDataset)


def blocks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    """
    >>> list(blocks(range(3), 2))
    [[0, 1], [2]]
    """
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


@dataclass
class Reread:
    """Rows that are read anew by each loop over them."""

    read: Callable[[], Iterable[Any]]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.read())


@dataclass
class Interleaved(IterableDataset):
    """A row of each source in turn, shuffled a block at a time."""

    sources: Sequence[Iterable[Any]]
    seed: int | None  # without one, the order stays
    epoch: int = 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[Any]:
        rng = random.Random(f"{self.seed} {self.epoch}")
        in_turn = (row for rows in zip_longest(*self.sources) for row in rows if row is not None)
        for block in blocks(in_turn, BLOCK_ROWS):
            if self.seed is not None:
                rng.shuffle(block)
            yield from block


@dataclass
class ExampleStream(IterableDataset):
    """A trainer's examples, made from a block of rows at a time. It has a length once it is counted."""

    rows: Any
    check: Callable[[Any], Iterable[Any]]
    make: Callable[[list[Any]], list[Any]]
    if_empty: str
    size: int | None = None
    _reported_blocks: int = 0

    def count(self, progress: bool) -> None:
        self.size = sum(1 for _ in tqdm(self, "Counting the stream", disable=not progress, delay=2, leave=False))

    def first_block(self) -> list[Any]:
        return list(islice(self, BLOCK_ROWS))

    def __len__(self) -> int:
        if self.size is None:
            raise TypeError("This stream has not been counted.")
        return self.size

    def __iter__(self) -> Iterator[Any]:
        return self.read(0)

    def read(self, epoch: int) -> Iterator[Any]:
        if hasattr(self.rows, "set_epoch"):
            self.rows.set_epoch(epoch)
        is_empty = True
        for number, block in enumerate(blocks(self.check(self.rows), BLOCK_ROWS), 1):
            with _without_warnings() if number <= self._reported_blocks else nullcontext():
                examples = self.make(block)
            self._reported_blocks = max(number, self._reported_blocks)
            is_empty &= not examples
            yield from examples
        if is_empty:
            raise InputError(self.if_empty)


def training_examples(
    rows: Iterable[Any],
    check: Callable[[Any], Iterable[Any]],
    make: Callable[[list[Any]], list[Any]],
    args: TrainingArguments,
    needs_all_rows: str | None,
    if_empty: str,
) -> list[Any] | ExampleStream:
    """What `make` makes of the checked rows: a list, or for a stream another, unless a setting `needs_all_rows`."""
    if is_stream(rows) and not needs_all_rows:
        stream = ExampleStream(rows, check, make, if_empty)
        if args.max_steps <= 0:  # The schedule needs an epoch's length.
            stream.count(progress=not args.disable_tqdm and args.local_process_index == 0)
        elif "epoch" in (args.eval_strategy, args.save_strategy):
            logger.warning(
                "A stream with max_steps is one long epoch, so what is due each epoch happens only at the end. "
                "Set eval_strategy and save_strategy to steps."
            )
        return stream
    if is_stream(rows):
        logger.warning(f"{needs_all_rows} needs all rows at once, so the stream is read into memory.")
    if not (examples := make(list(check(rows)))):
        raise InputError(if_empty)
    return examples


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Each later pass would repeat what the first said of cut texts and mended offsets."""
    before = logging.root.manager.disable
    logging.disable(max(before, logging.WARNING))
    try:
        yield
    finally:
        logging.disable(before)
