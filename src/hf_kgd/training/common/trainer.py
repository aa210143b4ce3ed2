"""The base class of the three trainers: a `Trainer` whose data sets are rows, and whose predictions are decoded."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from torch import nn
from torch.utils.data import DataLoader
from transformers import ProcessorMixin, Trainer, TrainerCallback, TrainingArguments
from transformers.trainer_utils import EvalLoopOutput, HubStrategy, number_of_arguments

from ...errors import InputError
from ...presets.downloads import name_parts_by_hub_id
from .arguments import BaseTrainingArguments
from .callbacks import EarlyStopping, KeepSpecialTokens, StopIfFinished
from .cards.writer import CardWriter
from .checkpoints import checkpoint_to_resume, save_checkpoint, save_merged, without_partial_checkpoints
from .evaluation import Scored, evaluate_rows, predict_unlabelled
from .lora import prepare_adapters, without_peft
from .step_loss import collate_and_count, weigh_batches, weighted_loss
from .steps import StepLoader, StepSampler
from .streams import training_examples
from .uploads import checking_upload

logger = logging.getLogger(__name__)


class BaseTrainer(Trainer):
    """It takes `Trainer`'s arguments. A subclass says how its rows are checked, collated, decoded and scored.

    The model computes the loss, and may be wrapped by peft. The subclass's own collator gets the examples that
    `make_examples` makes of the rows, and any other collator gets the rows.
    """

    arguments_class: type[BaseTrainingArguments]
    collator_class: type
    example_settings: tuple[str, ...] = ()  # the arguments that need `collator_class`
    no_examples_message = "train_dataset is empty. It needs at least one row."

    def __init__(
        self,
        model: Any = None,
        args: TrainingArguments | None = None,
        data_collator: Callable[[list[Any]], Mapping[str, Any]] | None = None,
        train_dataset: Iterable[Any] | None = None,
        eval_dataset: Any = None,
        processing_class: Any = None,
        model_init: Callable[..., Any] | None = None,
        **kwargs: Any,
    ) -> None:
        name = type(self).__name__
        if not isinstance(processing_class, ProcessorMixin):
            raise TypeError(f"{name} needs a processor, not only its tokenizer: pass processing_class=processor.")
        if (model is None) == (model_init is None):
            raise TypeError(f"{name} needs either a model or model_init.")
        if kwargs.get("preprocess_logits_for_metrics"):
            raise TypeError(f"{name} gives compute_metrics decoded predictions. Drop preprocess_logits_for_metrics.")
        self.args, self.processing_class = self.arguments_class.adopt(args, eval_dataset), processing_class
        self.collates_rows = data_collator is not None and not isinstance(data_collator, self.collator_class)
        if self.collates_rows and (unused := [key for key in self.example_settings if getattr(self.args, key)]):
            logger.warning(f"Without a {self.collator_class.__name__}, these have no effect: {', '.join(unused)}.")
        self.model = self._new_model(model_init, None) if model_init else self._prepared(model)
        examples = None if train_dataset is None else self._training_examples(train_dataset)
        collator = (
            self.default_collator([] if examples is None else examples) if data_collator is None else data_collator
        )
        with checking_upload(self.args):
            super().__init__(self.model, self.args, collator, examples, eval_dataset, processing_class, **kwargs)
        self.model_init = model_init and (lambda trial: self._new_model(model_init, trial))
        self.model_accepts_loss_kwargs = False  # The models' losses are already means.
        self.card = CardWriter(train_dataset)
        for callback in self.card, KeepSpecialTokens(self.base_model), StopIfFinished(self.callback_handler.callbacks):
            self.add_callback(callback)
        for callback in self.own_callbacks():
            self.add_callback(callback)
        if self.args.early_stopping_patience:
            self.add_callback(EarlyStopping(self.args.early_stopping_patience))

    @property
    def base_model(self) -> Any:
        """The model without peft's wrapper."""
        return without_peft(self.model)

    def _new_model(self, model_init: Callable[..., Any], trial: Any) -> Any:
        return self._prepared(model_init(trial) if number_of_arguments(model_init) else model_init())

    def _prepared(self, model: Any) -> Any:
        self.model = model
        if isinstance(model, PeftModel):  # An adapter on the Hub would hide the merged model.
            self.args.hub_strategy = HubStrategy.END
        name_parts_by_hub_id(model.config)
        model.config.return_dict = True  # The terms of the loss are read by name.
        prepare_adapters(model, [head for heads, _ in self.head_groups() for head in heads])
        self.prepare_model()
        return model

    def _training_examples(self, rows: Iterable[Any]) -> Any:
        check = self._checked_originals if self.collates_rows else self.check_rows
        make: Any = list if self.collates_rows else self.make_examples
        return training_examples(
            rows, partial(check, name="train_dataset"), make, self.args, self.needs_all_rows(), self.no_examples_message
        )

    def _checked_originals(self, rows: Iterable[Any], name: str) -> Iterator[Any]:
        originals, copies = tee(rows)
        return (row for row, _ in zip(originals, self.check_rows(copies, name), strict=True))

    # What a subclass provides.

    def prepare_model(self) -> None:
        """Check the model against the arguments, and freeze what they say."""

    def head_groups(self) -> list[tuple[list[nn.Module], float | None]]:
        """The new parts, which train in full beside LoRA, in groups with a learning rate if it is not the run's."""
        return []

    def own_callbacks(self) -> list[TrainerCallback]:
        return []

    def needs_all_rows(self) -> str | None:
        """The name of a setting that cannot work on a stream."""
        return None

    def has_labels(self, row: Any) -> bool:
        """Whether a row, which is not yet checked, holds what its prediction is scored against."""
        raise NotImplementedError

    def check_rows(self, rows: Iterable[Any], name: str) -> Iterator[Any]:
        raise NotImplementedError

    def make_examples(self, rows: list[Any]) -> list[Any]:
        """What the collator trains on, from all the checked rows or from a block of a stream's."""
        raise NotImplementedError

    def default_collator(self, examples: Iterable[Any]) -> Any:
        raise NotImplementedError

    def groups_by_length(self) -> bool:
        """Whether a step's examples are of similar length even if the arguments do not ask for that."""
        return False

    def example_lengths(self, examples: Sequence[Any]) -> list[int]:
        raise NotImplementedError

    @staticmethod
    def count_loss_items(examples: Sequence[Any], inputs: Mapping[str, Any]) -> list[int]:
        """How many items each term of the loss is a mean of. A model with several terms returns them as `losses`."""
        return [len(examples)]

    def validation_examples(self, rows: list[Any]) -> list[Any]:
        """What the validation loss is taken over: checked rows as examples, without augmentation."""
        raise NotImplementedError

    def validation_collator(self, rows: list[Any]) -> Any:
        """The collator for those, without its random changes."""
        return self.data_collator

    def predictor(self, rows: list[Any]) -> Callable[[list[Any]], list[Any]]:
        """A function from a batch of these checked rows to a record for each turn, question or mention."""
        raise NotImplementedError

    def score(self, records: list[Any], rows: list[Any]) -> Scored:
        """Score the records of all rows."""
        raise NotImplementedError

    # Trainer's methods.

    def train(self, resume_from_checkpoint: str | Path | bool | None = None, *args: Any, **kwargs: Any) -> Any:
        """A half-written checkpoint is never resumed from, and a full disk leaves none."""
        checkpoint = checkpoint_to_resume(resume_from_checkpoint, self.args.output_dir)
        with without_partial_checkpoints(self.args):
            return super().train(checkpoint, *args, **kwargs)

    def get_train_dataloader(self) -> DataLoader:
        """A step has the same examples, however many processes and accumulated batches share them."""
        if self.train_dataset is None:
            raise InputError("Training needs a train_dataset.")
        grouped = not self.collates_rows and (self.groups_by_length() or self.args.train_sampling_strategy != "random")
        size = self._train_batch_size
        size = max(size // self.args.world_size, 1) if self.accelerator.split_batches else size
        sampler = StepSampler(self.train_dataset, self.args, size, self.example_lengths if grouped else None)
        return StepLoader(sampler, partial(collate_and_count, self.data_collator, self.count_loss_items))

    def get_batch_samples(self, epoch_iterator: Iterator, num_batches: int, device: torch.device) -> tuple[list, Any]:
        if self.control.should_training_stop:  # Trainer looks only after a step.
            return [], None
        batches, num_items = super().get_batch_samples(epoch_iterator, num_batches, device)
        if not self.compute_loss_func:
            weigh_batches(batches, self.accelerator)
        return batches, num_items

    def training_step(self, model: nn.Module, inputs: Any, num_items_in_batch: Any = None) -> torch.Tensor:
        with weighted_loss(model, inputs):
            loss = super().training_step(model, inputs, num_items_in_batch)
        return self.accelerator.reduce(loss, "mean")  # Else `train_loss` would end on one process's share.

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        is_new, optimizer = self.optimizer is None, super().create_optimizer(*args, **kwargs)
        for heads, rate in self.head_groups():
            own = dict.fromkeys(weight for head in heads for weight in head.parameters() if weight.requires_grad)
            if is_new and own and rate is not None:
                for group in optimizer.param_groups:
                    group["params"] = [weight for weight in group["params"] if weight not in own]
                optimizer.add_param_group({"params": [*own], "lr": rate, "weight_decay": 0.0})
        return optimizer

    def get_eval_dataloader(self, eval_dataset: Any = None) -> DataLoader:
        """It holds all rows, in order. Trainer's own would repeat some to fill each process's last batch."""
        rows = self.eval_dataset if eval_dataset is None else eval_dataset
        if rows is None:
            raise InputError("Evaluation needs an eval_dataset.")
        rows = self.eval_dataset[rows] if isinstance(rows, str) else rows
        return DataLoader(rows, self.args.eval_batch_size, collate_fn=self.data_collator)

    get_test_dataloader = get_eval_dataloader

    def evaluation_loop(
        self,
        dataloader: DataLoader,
        description: str,
        prediction_loss_only: bool | None = None,
        ignore_keys: list[str] | None = None,
        metric_key_prefix: str = "eval",
    ) -> EvalLoopOutput:
        """Decode and score the rows. Trainer's own loop gathers logits, whose shapes differ from batch to batch."""
        rows, is_test = [*dataloader.dataset], description == "Prediction"  # type: ignore[misc]
        if not self.is_in_train and (self.args.fp16_full_eval or self.args.bf16_full_eval):
            # Trainer has left the model on the CPU until now.
            self.model.to(self.args.device, torch.float16 if self.args.fp16_full_eval else torch.bfloat16)
        self.model.eval()
        if hasattr(self.optimizer, "eval"):  # A schedule-free optimizer holds the weights to evaluate.
            self.optimizer.eval()
        self.callback_handler.eval_dataloader = dataloader
        if is_test and not any(map(self.has_labels, rows)):
            return predict_unlabelled(self, rows)
        output = evaluate_rows(self, rows, "test_dataset" if is_test else "eval_dataset", metric_key_prefix)
        if not is_test:
            self.card.record(dataloader.dataset, output.metrics, metric_key_prefix, self.state.global_step)
        return output

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """An ordinary checkpoint with its card, and LoRA merged. A `checkpoint-*` holds the adapter instead."""
        folder = Path(output_dir or self.args.output_dir)
        if _internal_call and output_dir:
            save_checkpoint(self, folder, partial(super().save_model, output_dir, _internal_call=True))
            return
        if self.args.should_save:
            save_merged(
                self.accelerator.unwrap_model(self.model, keep_torch_compile=False), self.processing_class, folder
            )
        if not _internal_call:
            self.card.write(self, folder)
            if self.args.push_to_hub:
                self.push_to_hub(commit_message="Model save", revision=self.args.hub_revision)

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """Write `output_dir`'s card. It takes Trainer's arguments, and keeps them for later cards."""
        self.card.add_facts(*args, **kwargs)
        self.card.write(self, Path(self.args.output_dir))
