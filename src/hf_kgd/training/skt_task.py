"""Training SKT from a recipe, and evaluating it on a file."""

import logging
from dataclasses import dataclass, replace
from typing import Any

from peft import LoraConfig, get_peft_model
from torch import nn
from transformers import PreTrainedConfig, set_seed

from ..data.dialogues import read_dialogues
from ..errors import InputError
from ..models.registry import SKTConfig, SKTModel, SKTPipeline, SKTProcessor
from ..models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue
from ..presets.downloads import fetch
from ..presets.loading import load
from .question_dialogues import question_dialogues
from .recipes import Recipe, field_types
from .runs import RunSettings, check_validation, run, validation_sets
from .skt_arguments import SKTTrainingArguments
from .skt_evaluation import predict, score
from .skt_trainer import SKTTrainer

logger = logging.getLogger(__name__)

_NOT_SETTINGS = {*field_types(PreTrainedConfig), *SKTConfig.sub_configs_defaults, "format_version"}
_CONFIG_KEYS = {key: kind for key, kind in field_types(SKTConfig).items() if key not in _NOT_SETTINGS}
_PROCESSOR_KEYS = {"max_utterance_length": int, "max_knowledge_length": int}
_SHAPE_KEYS = {"encoder", "reranker", "generator", "state_size", "relation_size", "num_kinds"}
_SHAPE_KEYS |= {"decoder_layers", "decoder_heads", "decoder_ffn_size", "decoder_dropout"}
_SHAPE_KEYS |= {"encoder_type", "selector", "copy_mechanism"}


@dataclass
class SKTSettings(RunSettings):
    encoder: str | None = None
    reranker: str | None = None
    generator: str | None = None
    lora_rank: int | None = None  # tune the generator through LoRA
    question_data: str | None = None  # a SQuAD file to make more training dialogues from
    question_dialogues: int = 300


def train(recipe: Recipe) -> dict[str, float]:
    recipe.check_keys([*field_types(SKTSettings), *_CONFIG_KEYS, *_PROCESSOR_KEYS, *field_types(SKTTrainingArguments)])
    settings, args = recipe.build(SKTSettings), recipe.build(SKTTrainingArguments)
    if not settings.train_data:
        raise InputError(f"{recipe.path} names no train_data. Add it, or pass --train_data FILE.")
    check_validation(args, settings)

    def read(source: str, split: str) -> list[Any]:
        return [dialogue for _, dialogue in read_dialogues(settings.locate(source), split, settings.limit)]

    sources = {source: read(source, "train") for source in settings.train_data}
    if settings.question_data:
        count = min(settings.question_dialogues, settings.limit or settings.question_dialogues)
        sources[settings.question_data] = question_dialogues(
            settings.locate(settings.question_data), count, seed=args.seed
        )
    validation = {source: read(source, "validation") for source in settings.validation_data}

    set_seed(args.seed)
    model, processor = _starting_point(recipe, settings)
    positions = getattr(model.config.encoder_config, "max_position_embeddings", None) or float("inf")
    for key in _PROCESSOR_KEYS:
        if not 3 <= getattr(processor, key) <= positions:
            raise InputError(
                f"{recipe.places.get(key, recipe.path)}: {key} must be from 3 to the encoder's {positions}."
            )
    if settings.lora_rank:
        if args.objective != "generation" or not model.config.generator_config:
            raise InputError(f"{recipe.places['lora_rank']}: LoRA needs a generator, and `objective: generation`.")
        model = _with_lora(model, settings.lora_rank)
    if model.config.num_kinds > 1 and not settings.model:
        sources = _one_kind_each(sources, model.config.num_kinds, recipe)
    dialogues = [dialogue for rows in sources.values() for dialogue in rows]
    eval_dataset = validation_sets(validation)
    trainer = SKTTrainer(model, args, train_dataset=dialogues, eval_dataset=eval_dataset, processing_class=processor)
    return run(trainer, settings, sources)


def _one_kind_each(sources: dict[str, list[Dialogue]], count: int, recipe: Recipe) -> dict[str, list[Dialogue]]:
    if len(sources) != count:
        raise InputError(
            f"{recipe.places['num_kinds']}: each training source is one kind of talk. Set num_kinds to {len(sources)}."
        )
    return {
        source: [tuple(replace(turn, kind=kind) for turn in dialogue) for dialogue in dialogues]
        for kind, (source, dialogues) in enumerate(sources.items())
    }


def _starting_point(recipe: Recipe, settings: SKTSettings) -> tuple[SKTModel, SKTProcessor]:
    options, limits = recipe.take(_CONFIG_KEYS), recipe.take(_PROCESSOR_KEYS)
    if settings.model:
        pipe = load(settings.model)
        if not isinstance(pipe, SKTPipeline):
            raise InputError(f"{recipe.places['model']}: {settings.model} is not an SKT model. Check model_type.")
        if ignored := sorted(_SHAPE_KEYS & recipe.values.keys()):
            logger.warning(f"{settings.model} keeps its own {', '.join(ignored)}.")
        pipe.model.config.update({key: value for key, value in options.items() if key not in _SHAPE_KEYS})
        model = SKTModel.from_pretrained(pipe.model.name_or_path, config=pipe.model.config)  # Built with the options.
        for key, limit in limits.items():
            setattr(pipe.processor, key, limit)
        return model, pipe.processor
    if not settings.encoder:
        raise InputError(f"{recipe.path} names no model. Add `encoder: google-bert/bert-base-uncased`, or `model:`.")
    parts = {role: fetch(name) for role in ("encoder", "reranker", "generator") if (name := getattr(settings, role))}
    try:
        model = SKTModel.from_parts(**parts, **options)
    except ValueError as error:
        raise InputError(f"{recipe.path}: {error}") from None
    return model, SKTProcessor.from_parts(
        parts["encoder"], parts.get("generator"), relations=bool(model.config.relation_size), **limits
    )


def _with_lora(model: SKTModel, rank: int) -> Any:
    head = model.decoder.get_output_embeddings()
    layers = model.decoder.named_modules(prefix="decoder")
    targets = [name for name, layer in layers if isinstance(layer, nn.Linear) and layer is not head]
    return get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="|".join(targets)))


def evaluate(pipe: SKTPipeline, source: str, limit: int | None) -> tuple[dict[str, float], list[dict[str, Any]]]:
    rows = read_dialogues(source, "test", limit)
    dialogues = [dialogue for _, dialogue in rows]
    pipe.processor.report_cut_texts(dialogues)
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
