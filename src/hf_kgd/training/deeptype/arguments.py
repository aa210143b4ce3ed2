"""Arguments of `DeepTypeTrainer`."""

from dataclasses import dataclass, field

from ...errors import InputError
from ..common.arguments import BaseTrainingArguments


@dataclass
class DeepTypeTrainingArguments(BaseTrainingArguments):
    """`TrainingArguments`, where a batch counts rows or crops, and these. The defaults train as the paper does."""

    num_crops: int | None = field(
        default=None, metadata={"help": "Train on this many short crops around rare meanings, not on whole rows."}
    )
    swap_rate: float = field(default=0.0, metadata={"help": "The share of mentions that get another name."})
    informal_rate: float = field(
        default=0.0, metadata={"help": "The share of texts put in lower case. Half of them lose their punctuation."}
    )
    name_trust: float | None = field(
        default=None,
        metadata={"help": "Learn only what the context adds to the link prior, which the loss trusts this far."},
    )
    sentence_share: float = field(default=0.15, metadata={"help": "The share of crops that are typed sentences."})
    head_learning_rate: float | None = field(
        default=None, metadata={"help": "The learning rate of the output layers, if it is not `learning_rate`."}
    )
    decline: bool | None = field(
        default=None,
        metadata={"help": 'Teach "none of these" by hiding golds. By default, only if the model already declines.'},
    )
    decline_only: bool = field(
        default=False, metadata={"help": "Leave the classifier as it is, and train a new decline head on it."}
    )

    def __post_init__(self) -> None:
        if self.decline_only and self.decline is False:
            raise InputError("decline_only trains a decline head, and decline: false forbids one. Leave one out.")
        for name in ("swap_rate", "informal_rate", "sentence_share"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be from 0 to 1.")
        if self.name_trust is not None and not 0 <= self.name_trust < 1:
            raise InputError("name_trust must be at least 0 and below 1, or null.")
        for name in ("num_crops", "head_learning_rate"):
            if (value := getattr(self, name)) is not None and value <= 0:
                raise InputError(f"{name} must be above 0, or null.")
        super().__post_init__()
