"""The arguments of the trainers that can add Type Swaps."""

from dataclasses import dataclass, field
from typing import Any

from ...data.swaps.swapper import DEFAULT_NER_MODEL
from ...errors import InputError
from .arguments import BaseTrainingArguments


@dataclass
class SwapTrainingArguments(BaseTrainingArguments):
    num_swaps: int = field(default=0, metadata={"help": "Type Swaps to add. GNR draws them anew each epoch, SKT once."})
    swap_kb: str | None = field(default=None, metadata={"help": "A knowledge base that finds and types their names."})
    swap_ner_model: str = field(
        default=DEFAULT_NER_MODEL, metadata={"help": 'The model that finds names without swap_kb, or "none".'}
    )

    def __post_init__(self) -> None:
        if self.num_swaps < 0:
            raise InputError("num_swaps must be 0 or more.")
        super().__post_init__()

    def swap_options(self) -> dict[str, Any]:
        """For `TypeSwaps`."""
        return {"kb": self.swap_kb, "ner_model": self.swap_ner_model}
