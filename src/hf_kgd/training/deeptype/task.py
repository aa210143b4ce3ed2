"""Training DeepType from a recipe, and evaluating it on a file."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import nn
from transformers import set_seed

from ...data.linked_text import Row, read_linked_text
from ...errors import InputError, first_line
from ...knowledge.type_files import load_type_system
from ...models.deeptype.knowledge_base import KnowledgeBase
from ...models.registry import DeepTypeConfig, DeepTypeModel, DeepTypePipeline, DeepTypeProcessor
from ...presets.downloads import fetch
from ..common.lora import with_lora
from ..common.recipes import Recipe
from ..common.run_settings import (
    RunSettings,
    config_keys,
    load_starting_model,
    read_recipe,
    reporting_recipe_errors,
    validation_sets,
)
from ..common.runs import run
from .arguments import DeepTypeTrainingArguments
from .evaluation import predict, score
from .trainer import DeepTypeTrainer

logger = logging.getLogger(__name__)

_CONFIG_KEYS = config_keys(
    DeepTypeConfig, "encoder_config", "type_system", "axis_weights", "num_buckets", "decline_size"
)
_SHAPE_KEYS = {"encoder", "type_system", "vocab_size", "embedding_size", "affix_size", "hidden_size", "num_layers"}
_SHAPE_KEYS |= {"dropout"}


@dataclass
class DeepTypeSettings(RunSettings):
    model_type: str = "deeptype"
    kb: str | None = None  # by default that of `model`
    type_system: str = "human"  # the shipped one, or a file
    encoder: str | None = None  # without one, the paper's BiLSTM
    typed_sentences: str | None = None
    decline_sentences: str | None = None
    window_tokens: int | None = None
    encoder_dropout: bool = True
    validation_limit: int | None = None  # rows of each validation file, in place of `limit`

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.validation_limit is not None and self.validation_limit < 1:
            raise InputError("validation_limit must be 1 or more, or null.")


def train(recipe: Recipe) -> dict[str, float]:
    settings, args = read_recipe(recipe, DeepTypeSettings, DeepTypeTrainingArguments, _CONFIG_KEYS)
    set_seed(args.seed)
    with reporting_recipe_errors(recipe):
        model, processor = _starting_point(recipe, settings)

    def read(source: str, split: str = "train", limit: int | None = None) -> Iterator[Row]:
        return read_linked_text(settings.locate(source), split, limit or settings.limit)

    sources = settings.training_sources(read)
    validation = {name: [*read(name, "validation", settings.validation_limit)] for name in settings.validation_data}
    trainer = DeepTypeTrainer(
        _tuned_as_asked(model, settings),
        args,
        train_dataset=settings.training_rows(sources, args),
        eval_dataset=validation_sets(validation),
        processing_class=processor,
        typed_sentences=settings.typed_sentences and settings.locate(settings.typed_sentences),
        decline_sentences=settings.decline_sentences and settings.locate(settings.decline_sentences),
    )
    return run(trainer, settings, sources)


def _starting_point(recipe: Recipe, settings: DeepTypeSettings) -> tuple[DeepTypeModel, DeepTypeProcessor]:
    options = recipe.take(_CONFIG_KEYS)
    knowledge_base = KnowledgeBase(settings.locate(settings.kb)) if settings.kb else None
    if settings.model:
        pipe = load_starting_model(recipe, settings, options, _SHAPE_KEYS, kb=knowledge_base)
        pipe.model.config.check_settings()
        pipe.processor.window_tokens = settings.window_tokens or pipe.processor.window_tokens
        return pipe.model, pipe.processor
    if knowledge_base is None:
        raise InputError(f"{recipe.path} names no kb. Add it, or pass --kb FILE.")
    located = settings.locate(settings.type_system)
    system = load_type_system(located if Path(located).exists() else settings.type_system, knowledge_base)
    encoder = settings.encoder and fetch(settings.encoder)
    window = {} if settings.window_tokens is None else {"window_tokens": settings.window_tokens}
    processor = DeepTypeProcessor.from_parts(system, encoder, knowledge_base, **window)
    return DeepTypeModel.from_parts(system, encoder, **options), processor


def _tuned_as_asked(model: DeepTypeModel, settings: DeepTypeSettings) -> Any:
    if not settings.encoder_dropout:
        for layer in model.encoder.modules():
            if isinstance(layer, nn.Dropout):
                layer.p = 0.0
    return with_lora(model, [model.encoder], settings.lora_rank) if settings.lora_rank else model


def evaluate(pipe: DeepTypePipeline, source: str, limit: int | None) -> tuple[dict[str, float], list[dict[str, Any]]]:
    rows = [*read_linked_text(source, "test", limit)]
    try:
        records = predict(pipe, rows)
    except ValueError as error:
        raise InputError(first_line(error) + ".") from None
    metrics = score(records, source)
    if pipe.processor.sample_knowledge_base and metrics["typed_golds"] < 50:
        logger.warning(
            "The sample knows few of these entities, so this is little more than the prior's score. "
            "Run `hf-kgd export MODEL DIR --kb FILE`, and evaluate DIR."
        )
    return metrics, records
