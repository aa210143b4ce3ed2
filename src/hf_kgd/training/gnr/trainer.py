"""A Trainer that takes SQuAD rows as they are."""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from accelerate.utils import gather_object
from torch import nn
from transformers import TrainerCallback

from ...data.squad import Row, check_questions_lazily, mend_offsets
from ...errors import InputError
from ...models.registry import GNRPipeline
from ..common.lora import has_adapters
from ..common.trainer import BaseTrainer
from .arguments import GNRTrainingArguments
from .collator import GNRCollator
from .evaluation import check_limits, has_unanswerable, predict, score
from .swaps import FreshSwaps


class GNRTrainer(BaseTrainer):
    """Trains `GNRModel` by beam search with early updates, and reports exact match and F1.

    Example:
        trainer = GNRTrainer(model, GNRTrainingArguments("runs/gnr"), train_dataset=rows, processing_class=processor)
        trainer.train()
        trainer.evaluate(validation_rows)

    A data set is a list of rows with the Hub's `squad` columns, a `datasets.Dataset` or a stream. Offsets that miss
    their answer are mended. If some questions have no answer, the model learns to say so.
    """

    arguments_class = GNRTrainingArguments

    def _own_rates(self) -> list[tuple[list[nn.Module], float | None]]:
        """A rate that suits pretrained encoders would leave the few new weights where they began."""
        if self.network.config.reader != "transformer":
            return []
        reader, args = self.network.reader, self.args
        return [
            ([reader.lexical_scorer], args.scorer_learning_rate),
            ([reader.stage_weights], args.stage_learning_rate),
        ]

    def _set_up(self) -> None:
        if self.args.freeze_encoders and self.network.config.reader != "transformer":
            raise InputError("freeze_encoders is for the transformer reader. Remove it.")
        reader = self.network.reader
        self._frozen = [reader.encoder, reader.reranker] if self.args.freeze_encoders else []
        for part in self._frozen:
            if has_adapters(part):
                raise InputError("freeze_encoders would freeze the LoRA weights too. Remove one of the two.")
            part.requires_grad_(False)

    def _needs_all_rows(self) -> str | None:
        return "num_swaps" if self.args.num_swaps else None

    def _checked(self, rows: Iterable[Any], name: str) -> Iterator[Row]:
        return check_questions_lazily(rows, name)

    def _examples(self, rows: list[Row]) -> list[Row]:
        rows = mend_offsets(rows)
        check_limits(self.network, self.processing_class, rows)
        self.network.config.learn_no_answer |= has_unanswerable(rows)
        return rows

    def _callbacks(self) -> list[TrainerCallback]:
        return [FreshSwaps(self.train_dataset, self.args)] if self.args.num_swaps and self.train_dataset else []

    def _collator(self, examples: Iterable[Row]) -> GNRCollator:
        return GNRCollator(self.processing_class)

    def _groups_by_length(self) -> bool:
        return self.network.config.reader == "bilstm"

    def _lengths(self, examples: Sequence[Row]) -> list[int]:
        return [len(row["context"]) for row in examples]

    def training_step(self, model: nn.Module, *args: Any, **kwargs: Any) -> torch.Tensor:
        lstms = [module for module in model.modules() if isinstance(module, nn.LSTM) and self.args.weight_noise]
        clean = {weight: weight.detach().clone() for lstm in lstms for weight in lstm.parameters()}
        # One draw for the step, whichever process or batch asks.
        generator = torch.Generator().manual_seed(
            random.Random(f"{self.args.seed} {self.state.global_step}").getrandbits(63)
        )
        for weight in clean:
            weight.data.add_(torch.randn(weight.shape, generator=generator).to(weight), alpha=self.args.weight_noise)
        loss = super().training_step(model, *args, **kwargs)
        for weight, value in clean.items():
            weight.data.copy_(value)
        return loss

    def compute_loss(self, *args: Any, **kwargs: Any) -> Any:
        for part in self._frozen:
            part.eval()  # Dropout would make the stages look less reliable than they are.
        return super().compute_loss(*args, **kwargs)

    def _evaluated(self, rows: list[Row], own: list[Row]) -> tuple[list[Any], dict[str, float]]:
        model, processor = self.network, self.processing_class
        check_limits(model, processor, rows)
        pipe = GNRPipeline(model=model, processor=processor, device=model.device)
        found = gather_object(
            predict(pipe, own, has_unanswerable(rows), self.args.eval_batch_size, self._shows_progress)
        )
        loss = self._loss_metric(mend_offsets(own), GNRCollator(processor)) if self._wants_loss else {}
        return found, loss | score(found, rows)
