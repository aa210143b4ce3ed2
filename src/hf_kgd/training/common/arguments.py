"""The arguments that the three trainers share."""

import logging
from dataclasses import dataclass, field, fields
from typing import Any, Self

import torch
from transformers import TrainingArguments, is_torch_xla_available
from transformers.trainer_utils import HubStrategy

from ...errors import InputError

logger = logging.getLogger(__name__)


@dataclass
class BaseTrainingArguments(TrainingArguments):
    early_stopping_patience: int | None = field(
        default=None, metadata={"help": "Stop after this many evaluations without a gain, and keep the best model."}
    )
    # Trainer's own default follows transformers' log level, which the command line turns down.
    disable_tqdm: bool = field(default=False, metadata={"help": "Show no progress bars."})

    @classmethod
    def adopt(cls, args: TrainingArguments | None, eval_dataset: Any) -> Self:
        """A trainer's arguments from the caller's, which may be a stock `TrainingArguments`."""
        if isinstance(args, BaseTrainingArguments) and not isinstance(args, cls):
            raise TypeError(f"These are {type(args).__name__}. Pass {cls.__name__} or TrainingArguments.")
        own = args if isinstance(args, cls) else cls() if args is None else cls._converted(args)
        if own.n_gpu > 1:  # DataParallel splits a batch along its first axis, which is not the rows' in our models.
            logger.warning("Training on one GPU. For several, start the run with `accelerate launch`.")
            own._n_gpu = 1
        if isinstance(eval_dataset, dict) and own.metric_for_best_model:  # The first set picks the best model.
            prefixes = tuple(f"{name}_" for name in eval_dataset)
            best = own.metric_for_best_model.removeprefix("eval_")
            own.metric_for_best_model = best if best.startswith(prefixes) else prefixes[0] + best
        return own

    @classmethod
    def _converted(cls, args: TrainingArguments) -> Self:
        given = {key.name: getattr(args, key.name) for key in fields(args) if key.init}
        own = cls(**{key.name: given.pop(key.name) for key in fields(cls) if key.name in given})
        for name, value in given.items():  # the fields of the caller's own subclass
            setattr(own, name, value)
        return own

    def __post_init__(self) -> None:
        if self.label_smoothing_factor:
            raise InputError("label_smoothing_factor is not supported. Leave it out; SKT has response_smoothing.")
        if self.early_stopping_patience is not None:
            if self.early_stopping_patience < 1:
                raise InputError("early_stopping_patience must be 1 or more, or null.")
            self._keep_best_model()
        if self.greater_is_better is None and (self.metric_for_best_model or "").endswith("perplexity"):
            self.greater_is_better: bool | None = False  # Trainer knows that only of a loss.
        if self.ddp_find_unused_parameters is None:
            self.ddp_find_unused_parameters: bool | None = True  # Which weights a step uses depends on its batch.
        if self.ddp_broadcast_buffers is None:
            self.ddp_broadcast_buffers: bool | None = False  # Training changes none, and one may hold all word vectors.
        if self.hub_strategy == HubStrategy.EVERY_SAVE:  # Trainer's uploads on the way lack the model's code.
            self.hub_strategy: HubStrategy = HubStrategy.END
        self.remove_unused_columns = False  # The collators read whole rows.
        has_accelerator = torch.accelerator.is_available()
        self.dataloader_pin_memory &= has_accelerator
        # Left unsaid, bf16 is refused, and each launched process trains alone and takes itself for the main one.
        self.use_cpu |= not has_accelerator and not is_torch_xla_available()
        super().__post_init__()

    def _keep_best_model(self) -> None:
        self.load_best_model_at_end = True
        self.eval_strategy: str = "epoch" if self.eval_strategy == "no" else self.eval_strategy
        if self.save_strategy != "best":
            self.save_strategy: str = self.eval_strategy
            self.save_steps = self.eval_steps or self.logging_steps
