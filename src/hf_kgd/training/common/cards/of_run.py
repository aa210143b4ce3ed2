"""The facts of a training run, for its card."""

import dataclasses
import math
import re
from collections.abc import Mapping, Sized
from enum import Enum
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig, Trainer, TrainingArguments

from .... import __version__
from ....data.markdown import literal, table
from ....data.rows import is_hub_id
from .card import Card, Result

# Of `TrainingArguments`, only what shapes the weights. Its other fields hold paths and tokens.
_ALWAYS = "learning_rate", "lr_scheduler_type", "per_device_train_batch_size", "optim", "seed"
_IF_SET = ["gradient_accumulation_steps", "warmup_steps", "weight_decay", "bf16", "fp16", "load_best_model_at_end"]
_IF_SET += ["adam_beta1", "adam_beta2", "adam_epsilon", "max_grad_norm"]
_NOT_SCORES = re.compile(r".*(runtime|per_second|_time)|(labelled_)?turns|questions|mentions|typed_golds")


def run_card(trainer: Trainer, sources: Mapping[str, int | None], results: list[Result], **facts: Any) -> Card:
    """`sources` are the training data's names, with their rows where those were counted."""
    model, state = trainer.accelerator.unwrap_model(trainer.model), trainer.state
    parts = [name for name in part_names(model.config) if _is_public(name)]
    rows = [[literal(public_name(name)), "streamed" if size is None else f"{size:,}"] for name, size in sources.items()]
    progress = f"for {state.global_step:,} steps ({state.epoch or 0:.3g} epochs)"
    lora_rank = getattr(getattr(model, "active_peft_config", None), "r", None)
    facts.setdefault("base_models", parts)
    facts.setdefault("datasets", list(dict.fromkeys(_without_split(name) for name in sources if _is_public(name))))
    return Card(
        model_type=model.config.model_type,
        about=f"Trained with hf-kgd {__version__} {progress}." if state.global_step else "",
        data=table(["Training data", "Rows"], rows) if rows else "This run trained on nothing.",
        settings={
            "Model": _changed(model.config, PreTrainedConfig),
            "Training": _training_settings(trainer.args) | ({"lora_rank": lora_rank} if lora_rank else {}),
        },
        results=results,
        **facts,
    )


def scored(name: str, rows: Any, metrics: Mapping[str, float], prefix: str) -> Result:
    """What `Trainer.evaluate` returned, without its timings and counts."""
    own = {key.removeprefix(f"{prefix}_"): value for key, value in metrics.items() if key.startswith(f"{prefix}_")}
    numbers = {key: float(value) for key, value in own.items() if isinstance(value, int | float)}
    scores = {key: value for key, value in numbers.items() if math.isfinite(value) and not _NOT_SCORES.fullmatch(key)}
    return Result(public_name(name), scores, f"{len(rows):,} rows" if isinstance(rows, Sized) else "streamed")


def part_names(config: PreTrainedConfig) -> list[str]:
    """Where the pretrained parts came from."""
    parts = (value for value in vars(config).values() if isinstance(value, PreTrainedConfig))
    return list(dict.fromkeys(part.name_or_path for part in parts if part.name_or_path))


def public_name(source: str) -> str:
    """A Hub id whole, and a file without the folders that it was in."""
    return source if _is_public(source) else Path(source).name


def _is_public(source: str) -> bool:
    return is_hub_id(source) and not Path(_without_split(source)).exists()


def _without_split(source: str) -> str:
    return source.partition(":")[0]


def _training_settings(args: TrainingArguments) -> dict[str, Any]:
    defaults = {field.name: field.default for field in dataclasses.fields(TrainingArguments)}
    names = [*_ALWAYS, *(name for name in _IF_SET if getattr(args, name) != defaults[name])]
    values = {name: getattr(args, name) for name in names} | {"processes": args.world_size}
    named = {name: value.value if isinstance(value, Enum) else value for name, value in values.items()}
    return named | _changed(args, TrainingArguments)


def _changed(settings: Any, base: type) -> dict[str, Any]:
    """The plain fields that a dataclass adds to `base`, where they differ from their defaults."""
    inherited = {field.name for field in dataclasses.fields(base)}
    values = {
        field.name: value
        for field in dataclasses.fields(settings)
        if field.name not in inherited
        and isinstance(value := getattr(settings, field.name), bool | int | float | str)
        and value != field.default
    }
    return {name: public_name(value) if isinstance(value, str) else value for name, value in values.items()}
