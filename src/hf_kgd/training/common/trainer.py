"""What the three trainers share: from rows to examples, and from each process's predictions to one set of figures."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import torch
from peft import PeftModel
from torch import nn
from torch.utils.data import DataLoader
from transformers import EarlyStoppingCallback, TrainerCallback
from transformers.trainer_utils import EvalLoopOutput

from ...errors import InputError
from .arguments import BaseTrainingArguments
from .cards.card_trainer import CardTrainer
from .checkpoints import CheckpointTrainer
from .lora import prepare_adapters, without_peft
from .step_trainer import StepTrainer
from .streams import ExampleStream, is_stream

logger = logging.getLogger(__name__)

_SPECIAL_TOKENS = "bos_token_id", "eos_token_id", "pad_token_id"


class BaseTrainer(CardTrainer, CheckpointTrainer, StepTrainer):
    """A subclass says how its rows are checked, made into examples, collated and scored. `model` may be peft's."""

    arguments_class: type[BaseTrainingArguments]
    if_no_examples = "train_dataset is empty. It needs at least one row."

    def __init__(
        self,
        model: Any,
        args: Any = None,
        *,
        processing_class: Any,
        train_dataset: Iterable[Any] | None = None,
        **kwargs: Any,
    ) -> None:
        name, args = type(self).__name__, args or self.arguments_class()
        if not isinstance(args, self.arguments_class):
            raise TypeError(
                f"{name} needs its own arguments: {name}(model, {self.arguments_class.__name__}(...), ...)."
            )
        if kwargs.get("compute_metrics"):
            logger.warning(
                f"{name} ignores compute_metrics. For other metrics, score trainer.predict(rows).predictions."
            )
        use_one_gpu(args)
        self.model, self.args, self.processing_class = model, args, processing_class
        if isinstance(model, PeftModel):
            prepare_adapters(model, self._heads())
        elif getattr(model, "peft_config", None):
            logger.warning(
                "After add_adapter the heads stay frozen, and only the adapter is saved. Use get_peft_model."
            )
        self._set_up()
        examples = None if train_dataset is None else self._training_examples(train_dataset)
        if examples is not None and not kwargs.get("data_collator"):
            kwargs["data_collator"] = self._collator(examples)
        super().__init__(
            model, args, rows=train_dataset, train_dataset=examples, processing_class=processing_class, **kwargs
        )
        self.model_accepts_loss_kwargs = False  # The models' losses are already means.
        for callback in _KeepSpecialTokens(self.network), *self._callbacks():
            self.add_callback(callback)
        if args.early_stopping_patience:
            self.add_callback(_EarlyStopping(args.early_stopping_patience))
        if isinstance(self.eval_dataset, dict) and args.metric_for_best_model:
            prefixes = tuple(f"{name}_" for name in self.eval_dataset)
            best = args.metric_for_best_model.removeprefix("eval_")
            args.metric_for_best_model = best if best.startswith(prefixes) else prefixes[0] + best

    @property
    def network(self) -> Any:
        """The model without peft's wrapper."""
        return without_peft(self.model)

    def _set_up(self) -> None:
        """Check the model against the arguments, and freeze what they say."""

    def _own_rates(self) -> list[tuple[list[nn.Module], float | None]]:
        """Groups of heads, each with its learning rate if that is not the run's."""
        return []

    def _heads(self) -> list[nn.Module]:
        """The parts that are not pretrained. They train beside LoRA."""
        return [head for heads, _ in self._own_rates() for head in heads]

    def _callbacks(self) -> list[TrainerCallback]:
        return []

    def _needs_all_rows(self) -> str | None:
        """The name of a setting that cannot work on a stream."""
        return None

    def _checked(self, rows: Iterable[Any], name: str) -> Iterator[Any]:
        raise NotImplementedError

    def _examples(self, rows: list[Any]) -> list[Any]:
        """What the collator takes, from all the checked rows or from a block of a stream's."""
        raise NotImplementedError

    def _collator(self, examples: Iterable[Any]) -> Any:
        raise NotImplementedError

    def _evaluated(self, rows: list[Any], own: list[Any]) -> tuple[list[Any], dict[str, float]]:
        """The predictions and metrics of all `rows`, of which this process reads its `own`."""
        raise NotImplementedError

    def _training_examples(self, rows: Iterable[Any]) -> Any:
        check = partial(self._checked, name="train_dataset")
        if is_stream(rows):
            if not (setting := self._needs_all_rows()):
                stream = ExampleStream(rows, check, self._examples, self.if_no_examples)
                if self.args.max_steps <= 0:  # The schedule needs an epoch's length.
                    stream.count(self._shows_progress)
                elif "epoch" in (self.args.eval_strategy, self.args.save_strategy):
                    logger.warning(
                        "A stream with max_steps is one long epoch, so what is due each epoch happens only at the end. "
                        "Set eval_strategy and save_strategy to steps."
                    )
                return stream
            logger.warning(f"{setting} needs all rows at once, so the stream is read into memory.")
        if not (examples := self._examples(list(check(rows)))):
            raise InputError(self.if_no_examples)
        return examples

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        is_new, optimizer = self.optimizer is None, super().create_optimizer(*args, **kwargs)
        for heads, rate in self._own_rates():
            if is_new and rate is not None:
                own = dict.fromkeys(weight for head in heads for weight in head.parameters())
                for group in optimizer.param_groups:
                    group["params"] = [weight for weight in group["params"] if weight not in own]
                optimizer.add_param_group({"params": [*own], "lr": rate, "weight_decay": 0.0})
        return optimizer

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        rows = self.eval_dataset if eval_dataset is None else eval_dataset
        if rows is None:
            raise ValueError("Evaluation needs an eval_dataset.")
        return self.get_test_dataloader(self.eval_dataset[rows] if isinstance(rows, str) else rows)

    def get_test_dataloader(self, test_dataset: Any) -> DataLoader:
        """It carries all rows to `evaluation_loop`. Trainer's own might shard them, or be that of the last call."""
        return DataLoader(test_dataset, self.args.eval_batch_size, collate_fn=self.data_collator)

    def evaluation_loop(self, dataloader: Any, description: str, **kwargs: Any) -> EvalLoopOutput:
        prefix = kwargs.get("metric_key_prefix", "eval")
        rows = list(self._checked(dataloader.dataset, "test_dataset" if prefix == "test" else "eval_dataset"))
        self.model.eval()
        with self.accelerator.split_between_processes(rows) as own:
            predictions, scores = self._evaluated(rows, own)
        metrics = {f"{prefix}_{name}": value for name, value in scores.items()}
        return EvalLoopOutput(predictions=predictions, label_ids=None, metrics=metrics, num_samples=len(rows))

    @property
    def _shows_progress(self) -> bool:
        return not self.args.disable_tqdm and self.args.local_process_index == 0

    @property
    def _wants_loss(self) -> bool:
        """Where the loss costs a second pass over the validation rows, it is computed only on request."""
        return self.args.prediction_loss_only or (self.args.metric_for_best_model or "").endswith("loss")


class _EarlyStopping(EarlyStoppingCallback):
    """It hears of each validation set apart, and would say of all but one that early stopping is disabled."""

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **kwargs: Any) -> None:
        if f"eval_{args.metric_for_best_model.removeprefix('eval_')}" in metrics:
            super().on_evaluate(args, state, control, metrics, **kwargs)


class _KeepSpecialTokens(TrainerCallback):
    """Trainer copies one tokenizer's special tokens into the model's configs, but each part has its own."""

    def __init__(self, model: Any) -> None:
        configs = [model.config, *([model.generation_config] if model.can_generate() else [])]
        self.kept = [(config, {name: getattr(config, name, None) for name in _SPECIAL_TOKENS}) for config in configs]

    def on_train_begin(self, *args: Any, **kwargs: Any) -> None:
        for config, tokens in self.kept:
            vars(config).update(tokens)


def use_one_gpu(args: Any) -> None:
    """Keep Trainer from using DataParallel: no model's batch can be split along its first axis."""
    if args.n_gpu > 1:
        logger.warning("Training on one GPU. For several, start the run with `accelerate launch`.")
        args._n_gpu = 1
