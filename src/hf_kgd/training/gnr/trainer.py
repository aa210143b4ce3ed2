"""A Trainer that takes SQuAD rows as they are."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import tee
from typing import Any

from torch import nn
from transformers import TrainerCallback

from ...data.squad import Row, check_questions_lazily, repair_offsets
from ...errors import InputError
from ...models.registry import GNRPipeline
from ..common.evaluation import Scored
from ..common.lora import has_adapters
from ..common.trainer import BaseTrainer
from .arguments import GNRTrainingArguments
from .collator import GNRCollator
from .evaluation import check_limits, has_unanswerable, predict, score
from .swaps import FreshSwaps
from .weight_noise import WeightNoise


class GNRTrainer(BaseTrainer):
    """Trains `GNRModel` by beam search with early updates, and reports exact match and F1.

    Example:
        trainer = GNRTrainer(model, GNRTrainingArguments("runs/gnr"), train_dataset=rows, processing_class=processor)
        trainer.train()
        trainer.evaluate(validation_rows)

    A data set is a list of rows with the Hub's `squad` columns, a `datasets.Dataset` or a stream. Offsets that miss
    their answer are mended. If some questions have no answer, the model learns to say so. `compute_metrics` gets each
    question's answer, and as `label_ids` its `id` and `answers`.
    """

    arguments_class = GNRTrainingArguments
    collator_class = object  # The examples are rows, so any collator takes them.
    _saw_unanswerable = False

    def head_groups(self) -> list[tuple[list[nn.Module], float | None]]:
        """A rate that suits pretrained encoders would leave the few new weights where they began."""
        if self.base_model.config.reader != "transformer":
            return []
        reader, args = self.base_model.reader, self.args
        return [
            ([*filter(None, [reader.lexical_scorer, reader.soft_matcher])], args.scorer_learning_rate),
            ([reader.stage_weights], args.stage_learning_rate),
        ]

    def prepare_model(self) -> None:
        if self.args.freeze_encoders and self.base_model.config.reader != "transformer":
            raise InputError("freeze_encoders is for the transformer reader. Remove it.")
        self.base_model.config.learn_no_answer |= self._saw_unanswerable  # for a new model from `model_init`
        reader = self.base_model.reader
        self._frozen = [reader.encoder, reader.reranker] if self.args.freeze_encoders else []
        for part in self._frozen:
            if has_adapters(part):
                raise InputError("freeze_encoders would freeze the LoRA weights too. Remove one of the two.")
            part.requires_grad_(False)

    def needs_all_rows(self) -> str | None:
        return "num_swaps" if self.args.num_swaps else None

    def has_labels(self, row: Any) -> bool:
        return not isinstance(row, Mapping) or row.get("answers") is not None

    def check_rows(self, rows: Iterable[Any], name: str) -> Iterator[Row]:
        originals, copies = tee(rows)
        return (
            {**row, **checked} for checked, row in zip(check_questions_lazily(copies, name), originals, strict=True)
        )

    def make_examples(self, rows: list[Row]) -> list[Row]:
        rows = repair_offsets(rows)
        check_limits(self.base_model, self.processing_class, rows)
        self._saw_unanswerable |= has_unanswerable(rows)
        self.base_model.config.learn_no_answer |= self._saw_unanswerable
        return rows

    def own_callbacks(self) -> list[TrainerCallback]:
        swaps = [FreshSwaps(self.train_dataset, self.args)] if self.args.num_swaps and self.train_dataset else []
        return [*swaps, WeightNoise()] if self.args.weight_noise else swaps

    def default_collator(self, examples: Iterable[Row]) -> GNRCollator:
        return GNRCollator(self.processing_class)

    def groups_by_length(self) -> bool:
        return self.base_model.config.reader == "bilstm"

    def example_lengths(self, examples: Sequence[Row]) -> list[int]:
        return [len(row["context"]) for row in examples]

    def validation_examples(self, rows: list[Row]) -> list[Row]:
        """An answer that is no span of its context can be scored, but has no loss."""
        return repair_offsets(
            [row for row in rows if all(text in row["context"] for text in row["answers"]["text"][:1])]
        )

    def predictor(self, rows: list[Row]) -> Callable[[list[Row]], list[dict[str, Any]]]:
        model, processor = self.base_model, self.processing_class
        check_limits(model, processor, rows)
        pipe = GNRPipeline(model=model, processor=processor, device=model.device)
        options = {"may_abstain": has_unanswerable(rows), "batch_size": self.args.eval_batch_size}
        return partial(predict, pipe, **options, progress=False)

    def score(self, records: list[dict[str, Any]], rows: list[Row]) -> Scored:
        return Scored(records, [{"id": row["id"], "answers": row["answers"]} for row in rows], score(records, rows))

    def compute_loss(self, *args: Any, **kwargs: Any) -> Any:
        for part in self._frozen:
            part.eval()  # Dropout would make the stages look less reliable than they are.
        return super().compute_loss(*args, **kwargs)
