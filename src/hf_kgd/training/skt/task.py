"""Training SKT from a recipe, and evaluating it on a file."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from transformers import set_seed

from ...data.dialogues import check_dialogues, read_dialogues
from ...data.rows import read_rows
from ...errors import InputError
from ...models.registry import SKTConfig, SKTModel, SKTPipeline, SKTProcessor
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue
from ...presets.downloads import fetch
from ...presets.generators import use_generator
from ...presets.loading import load
from ..common.lora import with_lora
from ..common.recipes import Recipe
from ..common.run_settings import (
    RunSettings,
    Sources,
    config_keys,
    load_starting_model,
    read_recipe,
    reporting_recipe_errors,
    validation_sets,
)
from ..common.runs import run
from ..common.streams import Reread
from .arguments import SKTTrainingArguments
from .evaluation import predict, score
from .question_dialogues import question_dialogues
from .subject_changes import subject_changes
from .trainer import SKTTrainer, reads_encoder

_MAX_EPOCHS_FOR_MIN_STEPS = 20  # More passes over a handful of rows would only memorise them.
_CONFIG_KEYS = config_keys(SKTConfig)
_LIMIT_KEYS = {"max_utterance_length": int, "max_knowledge_length": int}
_PROCESSOR_KEYS = {**_LIMIT_KEYS, "titles": bool, "skip_lone_title": bool}
_DECODER_KEYS = (
    "encoder_type",
    "copy_mechanism",
    "copy_phrases",
    "decoder_size",
    "decoder_layers",
    "decoder_heads",
    "decoder_ffn_size",
)
_SHAPE_KEYS = {"encoder", "reranker", "decoder_from", "selector", "state_size", "relation_size", "num_kinds"}
_SHAPE_KEYS |= {*_DECODER_KEYS, "decoder_dropout"}


@dataclass
class SKTSettings(RunSettings):
    encoder: str | None = None
    reranker: str | None = None
    generator: str | None = None
    decoder_from: str | None = None  # a checkpoint whose encoder and decoder go with a new selector
    instruction: str | None = None  # what a chat model is told to do with the sentence
    min_steps: int = 0  # on few rows, add epochs to reach this many steps
    for_generation: dict[str, Any] | None = None  # keys that replace the file's own if that is the objective
    question_data: str | None = None  # a SQuAD file to make more training dialogues from
    question_dialogues: int = 300
    subject_changes: int = 0  # dialogues to add in which the user turns to another passage


def train(recipe: Recipe) -> dict[str, float]:
    _apply_generation_defaults(recipe)
    settings, args = read_recipe(recipe, SKTSettings, SKTTrainingArguments, [*_CONFIG_KEYS, *_PROCESSOR_KEYS])

    def read(source: str, split: str = "train") -> list[Dialogue]:
        return [dialogue for _, dialogue in read_dialogues(settings.locate(source), split, settings.limit)]

    def stream(source: str) -> Iterator[Dialogue]:
        rows = islice(read_rows(settings.locate(source)), settings.limit)
        return check_dialogues((row for _, row in rows), settings.locate(source))

    sources = settings.training_sources(stream if settings.streaming else read)
    if settings.question_data:
        count = min(settings.question_dialogues, settings.limit or settings.question_dialogues)
        sources[settings.question_data] = question_dialogues(
            settings.locate(settings.question_data), count, seed=args.seed
        )
    validation = {source: read(source, "validation") for source in settings.validation_data}

    set_seed(args.seed)
    with reporting_recipe_errors(recipe):
        model, processor = _starting_point(recipe, settings)
    if settings.instruction is not None:
        if processor.instruction is None:
            raise InputError(f"{recipe.places['instruction']}: only a chat model takes one. Name it as `generator`.")
        processor.instruction, processor.demonstrations = settings.instruction, ()  # They show another task.
    positions = getattr(model.config.encoder_config, "max_position_embeddings", None) or float("inf")
    for key in _LIMIT_KEYS:
        if not 3 <= getattr(processor, key) <= positions:
            raise InputError(
                f"{recipe.places.get(key, recipe.path)}: {key} must be from 3 to the encoder's {positions}."
            )
    if settings.lora_rank:
        encoders = [model.encoder] if reads_encoder(model, args.objective) else []
        generators = [model.decoder] if model.config.generator_config and args.objective != "selection" else []
        model = with_lora(model, encoders + generators, settings.lora_rank)
    has_kinds = model.config.num_kinds > 1 and not settings.model
    training = _one_kind_each(sources, model.config.num_kinds, recipe) if has_kinds else sources
    if settings.subject_changes:
        if settings.streaming:
            raise InputError(f"{recipe.places['subject_changes']}: subject_changes needs all rows. Turn streaming off.")
        dialogues = settings.training_rows(training, args)
        training = {**training, "subject_changes": subject_changes(dialogues, settings.subject_changes, args.seed)}
    rows = settings.training_rows(training, args)
    eval_dataset = validation_sets(validation)
    trainer = SKTTrainer(model, args, train_dataset=rows, eval_dataset=eval_dataset, processing_class=processor)
    if not settings.streaming and not _is_flag(recipe, "num_train_epochs"):
        _lengthen(trainer.args, len(trainer.train_dataset), settings.min_steps)
    return run(trainer, settings, sources)


def _is_flag(recipe: Recipe, key: str) -> bool:
    return recipe.places.get(key, "").startswith("--")


def _apply_generation_defaults(recipe: Recipe) -> None:
    defaults = recipe.values.get("for_generation")
    if recipe.values.get("objective") == "generation" and isinstance(defaults, dict):
        for key, value in defaults.items():
            if not _is_flag(recipe, key):
                recipe.values[key], recipe.places[key] = value, recipe.places["for_generation"]


def _lengthen(args: SKTTrainingArguments, examples: int, min_steps: int) -> None:
    steps_per_epoch = math.ceil(examples / (args.train_batch_size * args.gradient_accumulation_steps * args.world_size))
    needed = min(math.ceil(min_steps / steps_per_epoch), _MAX_EPOCHS_FOR_MIN_STEPS)
    args.num_train_epochs = max(args.num_train_epochs, needed)


def _one_kind_each(sources: Sources, count: int, recipe: Recipe) -> Sources:
    if len(sources) != count:
        raise InputError(
            f"{recipe.places['num_kinds']}: each training source is one kind of talk. Set num_kinds to {len(sources)}."
        )

    def of_kind(dialogues: Iterable[Dialogue], kind: int) -> Iterator[Dialogue]:
        return (tuple(replace(turn, kind=kind) for turn in dialogue) for dialogue in dialogues)

    return {source: Reread(partial(of_kind, rows, kind)) for kind, (source, rows) in enumerate(sources.items())}


def _starting_point(recipe: Recipe, settings: SKTSettings) -> tuple[SKTModel, SKTProcessor]:
    options, processing = recipe.take(_CONFIG_KEYS), recipe.take(_PROCESSOR_KEYS)
    if settings.model:
        pipe = load_starting_model(recipe, settings, options, _SHAPE_KEYS)
        model = SKTModel.from_pretrained(pipe.model.name_or_path, config=pipe.model.config)  # Built with the options.
        for key, value in processing.items():
            setattr(pipe.processor, key, value)
        if settings.generator:
            use_generator(model, pipe.processor, settings.generator)
        return model, pipe.processor
    if not settings.encoder:
        raise InputError(f"{recipe.path} names no model. Add `encoder: google-bert/bert-base-uncased`, or `model:`.")
    parts = {role: fetch(name) for role in ("encoder", "reranker", "generator") if (name := getattr(settings, role))}
    model = SKTModel.from_parts(**parts, **options)
    processor = SKTProcessor.from_parts(
        parts["encoder"], parts.get("generator"), relations=bool(model.config.relation_size), **processing
    )
    if settings.decoder_from:
        _take_decoder(model, processor, settings.decoder_from, recipe.places["decoder_from"])
    return model, processor


def _take_decoder(model: SKTModel, processor: SKTProcessor, checkpoint: str, place: str) -> None:
    """The encoder comes too, because the decoder has learned to read its states."""
    trained = load(checkpoint, device="cpu")
    if not isinstance(trained.model, SKTModel):
        raise InputError(f"{place}: {checkpoint} is no SKT checkpoint.")
    settings = [(key, model.config, trained.model.config) for key in _DECODER_KEYS]
    for key, ours, theirs in [*settings, ("titles", processor, trained.processor)]:
        if getattr(ours, key) != (value := getattr(theirs, key)):
            raise InputError(f"{place}: {checkpoint} was trained with `{key}: {value}`. Give this recipe the same.")
    try:
        for part in ("encoder", "decoder"):
            getattr(model, part).load_state_dict(getattr(trained.model, part).state_dict())
    except RuntimeError:
        raise InputError(
            f"{place}: {checkpoint} has another encoder or generator. Give this recipe the same."
        ) from None


def evaluate(pipe: SKTPipeline, source: str, limit: int | None) -> tuple[dict[str, float], list[dict[str, Any]]]:
    rows = read_dialogues(source, "test", limit)
    dialogues = [dialogue for _, dialogue in rows]
    pipe.processor.warn_about_truncation(dialogues)
    predictions = predict(pipe.model, pipe.processor, dialogues)
    ids = [row_id for row_id, dialogue in rows for _ in dialogue]
    records = [
        {
            "id": row_id,
            "turn": len(p.dialogue),
            "response": p.response,
            "knowledge_index": p.index,
            "knowledge": None if p.index == NO_KNOWLEDGE else p.turn.knowledge[p.index].text,
            "score": p.score,
        }
        for row_id, p in zip(ids, predictions, strict=True)
    ]
    return score(predictions), records
