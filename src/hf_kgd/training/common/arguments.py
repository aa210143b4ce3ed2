"""The arguments that the three trainers share."""

from dataclasses import dataclass, field

import torch
from transformers import TrainingArguments, is_torch_xla_available

from ...errors import InputError


@dataclass
class BaseTrainingArguments(TrainingArguments):
    early_stopping_patience: int | None = field(
        default=None, metadata={"help": "Stop after this many evaluations without a gain, and keep the best model."}
    )
    # Trainer's own default follows transformers' log level, which the command line turns down.
    disable_tqdm: bool = field(default=False, metadata={"help": "Show no progress bars."})
    ddp_find_unused_parameters: bool | None = field(
        default=True, metadata={"help": "Which weights a step uses depends on its batch, so leave this on."}
    )
    ddp_broadcast_buffers: bool | None = field(
        default=False, metadata={"help": "Training changes no buffer, and one may hold all word vectors."}
    )

    def __post_init__(self) -> None:
        if self.label_smoothing_factor:
            raise InputError("label_smoothing_factor is not supported. Leave it out; SKT has response_smoothing.")
        if self.early_stopping_patience is not None:
            if self.early_stopping_patience < 1:
                raise InputError("early_stopping_patience must be 1 or more, or null.")
            self._keep_best_model()
        if self.greater_is_better is None and (self.metric_for_best_model or "").endswith("perplexity"):
            self.greater_is_better: bool | None = False  # Trainer knows that only of a loss.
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
