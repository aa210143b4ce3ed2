"""Training the Globally Normalized Reader from a recipe, and evaluating it on a file."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from transformers import set_seed

from ...data.squad import Row, read_questions, read_questions_lazily, repair_offsets
from ...data.word_vectors import principal_components, read_glove, read_model_embeddings
from ...errors import InputError
from ...models.registry import GNRConfig, GNRModel, GNRPipeline, GNRProcessor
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
from .arguments import GNRTrainingArguments
from .evaluation import check_limits, has_unanswerable, predict, score
from .first_stage import fit_lexical_scorer, fit_soft_matcher
from .trainer import GNRTrainer

logger = logging.getLogger(__name__)

_CONFIG_KEYS = config_keys(GNRConfig, "reader", "vocab_size", "embedding_size", "learn_no_answer")
_SHAPE_KEYS = {"encoder", "reranker", "glove", "embeddings", "hidden_size", "num_layers"}
_SHAPE_KEYS |= {"embedding_size", "lstm_dropout", "linear_dropout", "soft_matching"}


@dataclass
class GNRSettings(RunSettings):
    model_type: str = "gnr"
    encoder: str | None = None  # with reranker, the transformer reader
    reranker: str | None = None
    glove: str | None = None  # either of these, the BiLSTM reader
    embeddings: str | None = None
    embedding_size: int | None = None  # wider word vectors are cut to this many principal components
    whole_articles: bool = False  # a question's context is its whole article
    train_articles: int | None = None  # only the first articles of each training file
    validation_articles: int | None = None
    lexical_data: str | None = None  # questions that first train the first stage alone
    lexical_articles: int | None = None


def train(recipe: Recipe) -> dict[str, float]:
    settings, args = read_recipe(recipe, GNRSettings, GNRTrainingArguments, _CONFIG_KEYS)

    def read(source: str, split: str, articles: int | None) -> Iterator[Row]:
        source = settings.locate(source)
        return read_questions_lazily(source, split, settings.limit, slice(articles), settings.whole_articles)

    sources = settings.training_sources(partial(read, split="train", articles=settings.train_articles))
    validation = {
        source: [*read(source, "validation", settings.validation_articles)] for source in settings.validation_data
    }
    lexical_rows = [*read(settings.lexical_data, "train", settings.lexical_articles)] if settings.lexical_data else []

    set_seed(args.seed)
    with reporting_recipe_errors(recipe):
        model, processor = _starting_point(recipe, settings)
    for questions in validation.values():
        check_limits(model, processor, questions)
    if settings.lora_rank:
        parts = [model.reader.encoder, model.reader.reranker] if model.config.reader == "transformer" else []
        model = with_lora(model, parts, settings.lora_rank)
    rows, eval_dataset = settings.training_rows(sources, args), validation_sets(validation)
    trainer = GNRTrainer(model, args, train_dataset=rows, eval_dataset=eval_dataset, processing_class=processor)
    if lexical_rows:
        if model.config.reader != "transformer":
            raise InputError(f"{recipe.places['lexical_data']}: lexical_data is for the transformer reader. Remove it.")
        check_limits(model, processor, lexical_rows)
        reader, repaired = model.reader, repair_offsets(lexical_rows)
        fit_lexical_scorer(reader.lexical_scorer, processor, repaired, args.seed)
        if reader.soft_matcher:
            fit_soft_matcher(reader.soft_matcher, reader.lexical_scorer, processor, repaired, args.seed)
    return run(trainer, settings, sources | ({settings.lexical_data: lexical_rows} if settings.lexical_data else {}))


def _starting_point(recipe: Recipe, settings: GNRSettings) -> tuple[GNRModel, GNRProcessor]:
    options = recipe.take(_CONFIG_KEYS)
    if settings.model:
        pipe = load_starting_model(recipe, settings, options, _SHAPE_KEYS)
        pipe.model.config.check_settings()
        return pipe.model, pipe.processor
    if settings.encoder and settings.reranker and not (settings.glove or settings.embeddings):
        parts = fetch(settings.encoder), fetch(settings.reranker)
        return GNRModel.from_parts(*parts, **options), GNRProcessor.from_parts(*parts)
    if settings.encoder or settings.reranker or not (settings.glove or settings.embeddings):
        raise InputError(
            f"{recipe.path} must name one reader: `model`, `encoder` with `reranker`, `glove`, or `embeddings`."
        )
    if settings.embeddings:
        if settings.glove:
            logger.warning(f"The word vectors come from {settings.embeddings}, not from {settings.glove}.")
        vectors, tokenizer = read_model_embeddings(fetch(settings.embeddings))
    else:
        vectors, tokenizer = read_glove(settings.locate(settings.glove or ""))
    if settings.embedding_size is not None:
        if settings.embedding_size < 1:
            raise InputError(f"{recipe.places['embedding_size']}: embedding_size must be at least 1.")
        vectors = principal_components(vectors, settings.embedding_size)
    return GNRModel.from_word_vectors(vectors, **options), GNRProcessor(tokenizer)


def evaluate(pipe: GNRPipeline, source: str, limit: int | None) -> tuple[dict[str, float], list[dict[str, Any]]]:
    rows = read_questions(source, "validation", limit)
    check_limits(pipe.model, pipe.processor, rows)
    predictions = predict(pipe, rows, has_unanswerable(rows))
    return score(predictions, rows), predictions
