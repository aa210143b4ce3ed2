"""From a recipe to what any run needs: its settings, its data, and the model that it goes on from."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedConfig

from ...data.rows import is_hub_id
from ...errors import InputError, first_line
from ...models.gnr.onnx_network import is_on_onnx_runtime
from ...presets.devices import check_device
from ...presets.loading import load
from .recipes import Recipe, field_types
from .streams import Interleaved, Reread

logger = logging.getLogger(__name__)

Sources = dict[str, Iterable[Any]]


@dataclass
class RunSettings:
    """The recipe keys that are neither a model's nor Trainer's."""

    model_type: str = "skt"
    model: str | None = None  # a preset, folder or Hub id to go on from, in place of pretrained parts
    data_dir: str | None = None
    train_data: list[str] = field(default_factory=list)
    validation_data: list[str] = field(default_factory=list)
    limit: int | None = None  # rows of each file
    streaming: bool = False  # read the training rows as they are needed
    lora_rank: int | None = None  # tune the pretrained parts through LoRA
    preset_weights: str | None = None  # where to also write the trained weights alone: a file, or an adapter's folder
    device: str | None = None  # by default an accelerator, if there is one
    license: str | None = None  # of the weights, for their card

    def locate(self, source: str) -> str:
        """A data source, inside `data_dir` if that is where it is."""
        if self.data_dir is None or Path(source).exists():
            return source
        inside = Path(self.data_dir, source)
        return source if is_hub_id(source) and not inside.exists() else str(inside)

    def training_sources(self, read: Callable[[str], Iterable[Any]]) -> Sources:
        """The rows that `read` gives for each source: a list, or with `streaming` rows that are not yet read."""
        sources: Sources = {}
        for source in dict.fromkeys(self.train_data):
            if (times := self.train_data.count(source)) > 1:
                logger.warning(f"train_data lists {source} {times} times, so an epoch has each of its rows as often.")
            rows = Reread(partial(_repeated, read, source, times))
            sources[source] = rows if self.streaming else list(rows)
        return sources

    def training_rows(self, sources: Sources, args: Any) -> Iterable[Any]:
        if not self.streaming:
            return [row for rows in sources.values() for row in rows]
        seed = args.seed if args.data_seed is None else args.data_seed
        return Interleaved([*sources.values()], None if args.train_sampling_strategy == "sequential" else seed)

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError("limit must be 1 or more, or null for all rows.")
        if self.lora_rank is not None and self.lora_rank < 0:
            raise InputError("lora_rank must be 1 or more, or null.")
        self.validation_data = list(dict.fromkeys(self.validation_data))


def _repeated(read: Callable[[str], Iterable[Any]], source: str, times: int) -> Iterator[Any]:
    return (row for _ in range(times) for row in read(source))


def config_keys(config_class: type[PreTrainedConfig], *derived: str) -> dict[str, Any]:
    """The fields of a model's config that a recipe may set, with their types."""
    others = {*field_types(PreTrainedConfig), *config_class.sub_configs_defaults, "format_version", *derived}
    return {key: kind for key, kind in field_types(config_class).items() if key not in others}


def read_recipe(recipe: Recipe, settings_class: type, arguments_class: type, other_keys: Iterable[str]) -> Any:
    """A run's settings and its trainer's arguments."""
    recipe.check_keys([*field_types(settings_class), *other_keys, *field_types(arguments_class)])
    settings = recipe.build(settings_class)
    args = _arguments_on_device(recipe, arguments_class, settings.device)
    if not settings.train_data:
        raise InputError(f"{recipe.path} names no train_data. Add it, or pass --train_data FILE.")
    if args.early_stopping_patience and not settings.validation_data:
        raise InputError("early_stopping_patience needs validation_data. Name some, or leave it out.")
    if args.eval_strategy != "no" and not settings.validation_data:
        raise InputError("eval_strategy needs validation_data. Name some, or pass --eval_strategy no.")
    if args.local_process_index:  # The machine's first process says the same.
        args.log_level_replica = recipe.values.get("log_level_replica", "error")
        for name in ("hf_kgd", "transformers.hf_kgd"):
            logging.getLogger(name).setLevel(logging.ERROR)
    return settings, args


def _arguments_on_device(recipe: Recipe, arguments_class: type, name: str | None) -> Any:
    """Trainer can be told to use the CPU, and else takes the first accelerator that it sees."""
    if name is None:
        return recipe.build(arguments_class)
    check_device(name)
    device = torch.device(name)
    recipe.values["use_cpu"] = device.type == "cpu"
    args = recipe.build(arguments_class)
    if args.device.type != device.type or (device.type != "cpu" and device.index not in (None, args.device.index or 0)):
        raise InputError(
            f"{recipe.places['device']}: this run would train on {args.device}, not on {name}. To pick a GPU, set "
            "CUDA_VISIBLE_DEVICES to its number, and device to cuda."
        )
    return args


def load_starting_model(
    recipe: Recipe, settings: RunSettings, options: Mapping[str, Any], shape_keys: Collection[str], **loading: Any
) -> Any:
    """The pipeline of the recipe's `model`, with those of the recipe's `options` that fit its weights."""
    pipe = load(str(settings.model), device="cpu", **loading)  # The trainer moves it to the run's device.
    if (found := pipe.model.config.model_type) != settings.model_type.lower():
        raise InputError(f"{recipe.places['model']}: {settings.model} is a {found} model. Set model_type to that.")
    if is_on_onnx_runtime(pipe.model):
        raise InputError(f"{recipe.places['model']}: {settings.model} is an ONNX folder. Train its original instead.")
    if ignored := sorted(recipe.values.keys() & shape_keys):
        logger.warning(f"{settings.model} keeps its own {', '.join(ignored)}.")
    pipe.model.config.update({key: value for key, value in options.items() if key not in shape_keys})
    return pipe


@contextmanager
def reporting_recipe_errors(recipe: Recipe) -> Iterator[None]:
    """A model that refuses its settings has them from the recipe."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{recipe.path}: {first_line(error)}.") from None


def validation_sets(by_source: dict[str, Any]) -> Any:
    """Trainer's `eval_dataset`: none, one, or several by their files' short names where those differ."""
    by_name = {Path(source).name.split(".")[0]: rows for source, rows in by_source.items()}
    named = by_name if len(by_name) == len(by_source) else by_source
    return named if len(named) > 1 else next(iter(named.values()), None)
