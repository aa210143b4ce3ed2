"""A Trainer that takes dialogue rows as they are."""

import copy
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import torch
from peft import PeftModel
from torch import nn

from ...data.dialogues import check_dialogues
from ...errors import InputError
from ...models.registry import SKTModel
from ...models.skt.dialogue_rows import Dialogue, Turn, as_list
from ...models.skt.style import NO_STYLE, Style
from ..common.evaluation import Scored
from ..common.lora import has_adapters
from ..common.trainer import BaseTrainer
from .arguments import SKTTrainingArguments
from .collator import SKTCollator
from .evaluation import Prediction, predict, score
from .faithful_replies import faithful_turns
from .lead_ins import turns_with_lead_ins
from .style_phrases import learn_style
from .swapped_replies import swapped_turns

logger = logging.getLogger(__name__)
_frozen_for_objective: WeakKeyDictionary[SKTModel, list[torch.Tensor]] = WeakKeyDictionary()


class SKTTrainer(BaseTrainer):
    """Trains `SKTModel`, and reports accuracy (also per turn), perplexity, and unigram and bigram F1.

    Example:
        trainer = SKTTrainer(model, SKTTrainingArguments("runs/skt"), train_dataset=rows, processing_class=processor)
        trainer.train()
        trainer.evaluate(validation_rows)

    A data set is a list of rows, a `datasets.Dataset` or a stream. `eval_dataset` may be a dict of them, by name.
    `compute_metrics` gets a prediction for each turn, and as `label_ids` its `labels`, `response` and `references`.
    """

    arguments_class = SKTTrainingArguments
    collator_class = SKTCollator
    example_settings = "train_pool_size", "max_turns", "min_reply_overlap", "num_swaps"
    no_examples_message = "No turn is left to learn from. Label some, or lower min_reply_overlap."

    def head_groups(self) -> list[tuple[list[nn.Module], float | None]]:
        model, objective = self.base_model, self.args.objective
        selector = [] if objective == "generation" else [model.selector]
        copy_decoder = [] if objective == "selection" or model.config.generator_config else [model.decoder]
        return [(selector + copy_decoder, None)]

    def prepare_model(self) -> None:
        config = self.base_model.config
        is_adapted = isinstance(self.model, PeftModel) and has_adapters(self.base_model.encoder)
        if is_adapted and reads_encoder(self.base_model, self.args.objective):
            config.freeze_encoder = False  # peft keeps the encoder's own weights frozen, but its vectors now change.
            for name, weight in self.base_model.encoder.named_parameters():
                weight.requires_grad |= self.model.base_model.prefix in name
        if self.args.activation_checkpointing and config.generator_config and not config.generator_dropout:
            logger.warning("A generator without dropout is not checkpointed. Set generator_dropout to true for that.")
        _freeze_unused(self.model, self.args.objective)

    def needs_all_rows(self) -> str | None:
        return "num_swaps" if self.args.num_swaps else None

    def has_labels(self, row: Any) -> bool:
        if not isinstance(row, Mapping):
            return True
        turns = as_list(row.get("turns"))
        return turns[-1].get("response") is not None if turns else "messages" not in row

    def check_rows(self, rows: Iterable[Any], name: str) -> Iterator[Dialogue]:
        return check_dialogues(rows, name)

    def make_examples(self, rows: list[Dialogue]) -> list[Dialogue]:
        learns_replies = self.args.objective != "selection" and not self.args.lead_ins
        style = learn_style(self.model.config, self.processing_class, rows) if learns_replies else NO_STYLE
        if self.args.objective == "generation":
            turns = _replies(rows, self.args.min_reply_overlap, self.args.lead_ins, style)
            logger.info(f"Learning replies from {len(turns):,} of {sum(map(len, rows)):,} turns.")
            if self.args.num_swaps and turns:
                turns += swapped_turns(turns, self.args.num_swaps, self.args.seed, **self.args.swap_options())
            examples: list[Dialogue] = [(turn,) for turn in turns]
        else:
            size = self.args.max_turns or max(map(len, rows), default=1)
            examples = [dialogue[start : start + size] for dialogue in rows for start in range(0, len(dialogue), size)]
        self.processing_class.warn_about_truncation(examples)
        return examples

    def default_collator(self, examples: Iterable[Dialogue]) -> SKTCollator:
        needs_labels = self.args.objective == "selection" and not self.base_model.config.kl_weight
        turns = [turn for dialogue in examples for turn in dialogue] if isinstance(examples, list) else []
        if needs_labels and turns and not any(turn.labels for turn in turns):
            raise InputError('No training turn has "labels", so selection has nothing to learn from. Label some.')
        return SKTCollator(self.processing_class, self.args.objective, self.args.train_pool_size)

    def groups_by_length(self) -> bool:
        return self.args.objective == "generation"

    def example_lengths(self, examples: Sequence[Dialogue]) -> list[int]:
        return [
            sum(len(turn.user) + len(turn.response or "") + sum(len(k.text) for k in turn.knowledge) for turn in turns)
            for turns in examples
        ]

    def validation_examples(self, rows: list[Dialogue]) -> list[Dialogue]:
        if self.args.objective != "generation":
            return rows
        # The speakers' own words would favour the model that has learned no lead-ins.
        turns = _replies(rows, self.args.min_reply_overlap, True) if self.args.lead_ins else _replies(rows)
        return [(turn,) for turn in turns]

    def validation_collator(self, rows: list[Dialogue]) -> SKTCollator:
        collator = copy.copy(self.data_collator)
        collator.pool_size = None
        return collator

    def predictor(self, rows: list[Dialogue]) -> Callable[[list[Dialogue]], list[Prediction]]:
        self.processing_class.warn_about_truncation(rows)
        decodes = self.args.objective != "selection"
        options = {"perplexity": decodes, "generate": decodes and self.args.predict_with_generate, "progress": False}

        def predict_batch(batch: list[Dialogue]) -> list[Prediction]:
            predictions = predict(self.base_model, self.processing_class, batch, len(batch), **options)
            return [replace(prediction, dialogue=()) for prediction in predictions]  # Every process has the dialogues.

        return predict_batch

    def score(self, records: list[Prediction], rows: list[Dialogue]) -> Scored:
        histories = (dialogue[: t + 1] for dialogue in rows for t in range(len(dialogue)))
        predictions = [replace(record, dialogue=history) for record, history in zip(records, histories, strict=True)]
        turns = (turn for dialogue in rows for turn in dialogue)
        return Scored(
            [{"knowledge_index": p.index, "score": p.score, "response": p.response} for p in predictions],
            [{"labels": [*turn.labels], "response": turn.response, "references": [*turn.references]} for turn in turns],
            score(predictions),
        )


def reads_encoder(model: SKTModel, objective: str) -> bool:
    return objective != "generation" or not model.config.generator_config


def _freeze_unused(model: SKTModel, objective: str) -> None:
    """Freeze what the objective does not reach, after thawing what an earlier trainer's did not."""
    for weight in _frozen_for_objective.pop(model, []):
        weight.requires_grad_(True)
    model.train()  # Freezes what the config freezes, before the optimizer is made.
    parts = {"selection": [model.decoder], "generation": [model.selector]}.get(objective, [])
    if not reads_encoder(model, objective):
        parts.append(model.encoder)
    weights = [weight for part in parts for weight in part.parameters() if weight.requires_grad]
    _frozen_for_objective[model] = [weight.requires_grad_(False) for weight in weights]


def _replies(
    dialogues: list[Dialogue], min_overlap: float | None = None, lead_ins: bool = False, style: Style = NO_STYLE
) -> list[Turn]:
    if min_overlap is None:
        return [turn.narrowed_to(turn.labels[0]) for dialogue in dialogues for turn in dialogue if turn.labels]
    if lead_ins:
        return [*turns_with_lead_ins(dialogues, min_overlap)]
    return [*faithful_turns(dialogues, min_overlap, style)]
