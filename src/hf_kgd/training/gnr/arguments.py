"""Arguments of `GNRTrainer`."""

import logging
from dataclasses import dataclass, field

from ...errors import InputError
from ..common.swap_arguments import SwapTrainingArguments

logger = logging.getLogger(__name__)


@dataclass
class GNRTrainingArguments(SwapTrainingArguments):
    """`TrainingArguments`, where a batch counts questions, and these."""

    weight_noise: float = field(
        default=0.0, metadata={"help": "The standard deviation of the noise on LSTM weights, drawn anew at each step."}
    )
    freeze_encoders: bool = field(
        default=False, metadata={"help": "Keep the transformer reader's encoder and reranker as they are."}
    )
    scorer_learning_rate: float = field(
        default=1e-3, metadata={"help": "The learning rate of the transformer reader's first stage."}
    )
    stage_learning_rate: float = field(
        default=1e-2, metadata={"help": "The learning rate of the transformer reader's stage weights."}
    )

    def __post_init__(self) -> None:
        for name in ("weight_noise", "scorer_learning_rate", "stage_learning_rate"):
            if getattr(self, name) < 0:
                raise InputError(f"{name} must be 0 or more.")
        if self.dataloader_num_workers:
            logger.warning("dataloader_num_workers is not used: this model tokenizes only what its search reads.")
            self.dataloader_num_workers: int = 0
            self.dataloader_persistent_workers = False
            self.dataloader_prefetch_factor = self.dataloader_multiprocessing_context = None
        self.dataloader_pin_memory = False  # A batch is mostly text.
        super().__post_init__()
