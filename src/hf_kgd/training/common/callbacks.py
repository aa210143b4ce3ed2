"""The callbacks that every trainer has."""

from collections.abc import Sequence
from typing import Any

from transformers import EarlyStoppingCallback, TrainerCallback

from .lora import without_peft

_SPECIAL_TOKENS = "bos_token_id", "eos_token_id", "pad_token_id"


class EarlyStopping(EarlyStoppingCallback):
    """Ignores the validation sets that lack the metric. Trainer's own would warn of each that stopping is disabled."""

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **kwargs: Any) -> None:
        if f"eval_{args.metric_for_best_model.removeprefix('eval_')}" in metrics:
            super().on_evaluate(args, state, control, metrics, **kwargs)


class StopIfFinished(TrainerCallback):
    """A run that was killed after its last checkpoint takes no further step when it is resumed.

    It also restores early stopping's count, which Trainer saves and does not read back.
    """

    def __init__(self, callbacks: Sequence[TrainerCallback]) -> None:
        self.callbacks = callbacks

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if not state.global_step:
            return
        control.should_training_stop |= state.global_step >= state.max_steps
        for stopper in self.callbacks:
            if isinstance(stopper, EarlyStoppingCallback):
                saved = state.stateful_callbacks.setdefault(type(stopper).__name__, stopper.state())
                vars(stopper).update(saved["attributes"])
                control.should_training_stop |= (
                    stopper.early_stopping_patience_counter >= stopper.early_stopping_patience
                )


class KeepSpecialTokens(TrainerCallback):
    """Trainer copies one tokenizer's special tokens into the model's configs, but each part has its own."""

    def __init__(self, model: Any) -> None:
        self.tokens = [{name: getattr(config, name, None) for name in _SPECIAL_TOKENS} for config in _configs(model)]

    def on_train_begin(self, *args: Any, model: Any, **kwargs: Any) -> None:
        for config, tokens in zip(_configs(without_peft(model)), self.tokens, strict=True):
            vars(config).update(tokens)


def _configs(model: Any) -> list[Any]:
    return [model.config, *([model.generation_config] if model.can_generate() else [])]
