"""Fresh Type Swaps in each epoch."""

from typing import Any

from transformers import TrainerCallback

from ...data.squad import Row
from ...data.swaps.swapper import TypeSwaps
from .arguments import GNRTrainingArguments


class FreshSwaps(TrainerCallback):
    """Adds `num_swaps` rows to the end of `rows`, and replaces them in place when another epoch begins.

    The rows depend only on the seed and the epoch, so every process has the same, and so has a resumed run.
    """

    def __init__(self, rows: list[Row], args: GNRTrainingArguments) -> None:
        self._swaps = TypeSwaps(rows, **args.swap_options())
        self._rows, self._real, self._epoch = rows, len(rows), -1
        self._draw(args, 0)

    def on_epoch_begin(self, args: GNRTrainingArguments, state: Any, control: Any, **kwargs: Any) -> None:
        self._draw(args, int(state.epoch or 0))

    def _draw(self, args: GNRTrainingArguments, epoch: int) -> None:
        if epoch != self._epoch:
            self._rows[self._real :] = self._swaps.draw(args.num_swaps, f"{args.seed}, epoch {epoch}")
            self._epoch = epoch
