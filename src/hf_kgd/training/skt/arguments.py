"""Arguments of `SKTTrainer`."""

from dataclasses import dataclass, field

from ...errors import InputError
from ..common.swap_arguments import SwapTrainingArguments

OBJECTIVES = ("elbo", "selection", "generation")


@dataclass
class SKTTrainingArguments(SwapTrainingArguments):
    """`TrainingArguments`, where a batch counts dialogues, and these."""

    objective: str = field(
        default="elbo",
        metadata={"help": "elbo: all of equation 12. selection: the selector alone. generation: the decoder alone."},
    )
    train_pool_size: int | None = field(
        default=None, metadata={"help": "Train on a turn's golds and random others, this many in all."}
    )
    max_turns: int | None = field(
        default=None, metadata={"help": "Train on longer dialogues in parts of this many turns."}
    )
    min_reply_overlap: float | None = field(
        default=None,
        metadata={"help": "For generation, restate the source where a reply has this share of its words in it."},
    )
    lead_ins: bool = field(
        default=False, metadata={"help": "With min_reply_overlap, rewrite chit-chat as a lead-in and its source."}
    )
    predict_with_generate: bool = field(default=True, metadata={"help": "Write replies in evaluation, for F1."})

    def __post_init__(self) -> None:
        if self.objective not in OBJECTIVES:
            raise InputError(f"objective is {self.objective!r}. Choose one of {', '.join(OBJECTIVES)}.")
        for name in ("train_pool_size", "max_turns"):
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise InputError(f"{name} must be 1 or more, or null for no limit.")
        if (self.num_swaps or self.lead_ins) and self.objective != "generation":
            raise InputError("num_swaps and lead_ins change the replies to learn. They need `objective: generation`.")
        if self.lead_ins and self.min_reply_overlap is None:
            raise InputError("lead_ins needs min_reply_overlap, for the replies that are not chit-chat. Try 0.7.")
        super().__post_init__()
