"""A Trainer that takes linked-text rows as they are."""

import copy
import logging
import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from torch import nn
from transformers.trainer_utils import TrainOutput

from ...data.linked_text import Row, check_linked_text
from ...errors import InputError
from ...models.deeptype.processing_deeptype import MIN_WINDOW_TOKENS
from ...models.deeptype.rows import mentions_of
from ...models.deeptype.targets import NO_LABEL
from ...models.registry import DeepTypeModel, DeepTypePipeline, DeepTypeProcessor
from ..common.evaluation import Scored
from ..common.streams import BLOCK_ROWS, ExampleStream, blocks
from ..common.trainer import BaseTrainer
from .arguments import DeepTypeTrainingArguments
from .collator import DeepTypeCollator
from .crops import NameSwaps, draw_crops
from .declining import MAX_TEXTS, DeclineTraining
from .evaluation import predict, score
from .examples import Example, linked_examples, read_typed_sentences
from .renaming import renamed_copies
from .smoothing import calibrate, first_rows

logger = logging.getLogger(__name__)

_RENAMED_COPIES = 8


class DeepTypeTrainer(BaseTrainer):
    """Trains `DeepTypeModel`, fits its smoothing, and reports accuracy beside the prior's and the type oracle's.

    Example:
        processor = DeepTypeProcessor.from_parts(type_system, encoder, kb="wikipedia.kb")
        trainer = DeepTypeTrainer(model, args, train_dataset=rows, eval_dataset=held_out, processing_class=processor)
        trainer.train()

    A data set is a list of rows, a `datasets.Dataset` or a stream. The smoothing is fitted on `eval_dataset`, or on the
    first of several, when training ends. `typed_sentences` is a file of sentences for types that the rows seldom show.
    With `args.decline`, the decline head is trained last. `decline_sentences` is such a file for it alone.
    `compute_metrics` gets a record for each mention, and as `label_ids` its entity.
    """

    arguments_class = DeepTypeTrainingArguments
    collator_class = DeepTypeCollator
    example_settings = "num_crops", "swap_rate", "informal_rate", "name_trust"
    no_examples_message = "No training mention's entity has a type in the knowledge base. Check that the two match."

    def __init__(
        self,
        *args: Any,
        typed_sentences: str | Path | None = None,
        decline_sentences: str | Path | None = None,
        **kwargs: Any,
    ) -> None:
        self._typed_sentences = typed_sentences
        super().__init__(*args, **kwargs)
        self._decline_sentences = (
            read_typed_sentences(decline_sentences, self.processing_class) if decline_sentences else []
        )
        if decline_sentences and not self._trains_decline_head():
            logger.warning("Without decline: true, decline_sentences has no effect.")
        if typed_sentences and self.collates_rows:
            logger.warning("Without a DeepTypeCollator, typed_sentences has no effect.")

    def head_groups(self) -> list[tuple[list[nn.Module], float | None]]:
        return [([self.base_model.type_head, self.base_model.mention_head], self.args.head_learning_rate)]

    def prepare_model(self) -> None:
        model = self.base_model
        if model.config.type_system != self.processing_class.type_system:
            raise InputError("The model and the processor have different type systems. Make both from the same one.")
        _check_window(model, self.processing_class)
        if self.args.decline is False:
            model.remove_decline_head()
        elif model.decline_head is not None:  # The classifier's loss never reaches it.
            model.decline_head.requires_grad_(False)
        if self.args.bf16 and self.args.device.type == "cpu" and model.config.encoder_config is not None:
            model.encoder.set_attn_implementation("eager")  # The fused kernel's backward pass doubles a step there.

    def needs_all_rows(self) -> str | None:
        return "num_crops" if self.args.num_crops else "typed_sentences" if self._typed_sentences else None

    def has_labels(self, row: Any) -> bool:
        mentions = mentions_of(row) if isinstance(row, Mapping) else None
        return any(isinstance(mention, Mapping) and mention.get("entity") for mention in mentions or ())

    def check_rows(self, rows: Iterable[Any], name: str) -> Iterator[Row]:
        return check_linked_text(rows, name)

    def make_examples(self, rows: list[Row]) -> list[Example]:
        processor = self.processing_class
        try:
            processor.system.check(processor.knowledge_base)
        except ValueError as error:
            raise InputError(f"Training cannot start: {str(error).rstrip('.')}.") from None
        sentences = read_typed_sentences(self._typed_sentences, processor) if self._typed_sentences else []
        linked = linked_examples(rows, processor)
        return _augmented(linked, sentences, self.args) if linked else []

    def default_collator(self, examples: Iterable[Example]) -> DeepTypeCollator:
        sample = examples.first_block() if isinstance(examples, ExampleStream) else [*examples]
        return DeepTypeCollator(self.processing_class, sample, self.args.informal_rate, self.args.name_trust)

    @staticmethod
    def count_loss_items(examples: Sequence[Example], inputs: Mapping[str, Any]) -> list[int]:
        tagged = int((inputs["token_tags"] != NO_LABEL).sum()) if "token_tags" in inputs else 0
        return [int((inputs["labels"][..., 0] >= 0).sum()), len(inputs.get("gold_candidates", ())), tagged]

    def groups_by_length(self) -> bool:
        return True

    def example_lengths(self, examples: Sequence[Example]) -> list[int]:
        texts = (example.text.encode(errors="replace").decode() for example in examples)
        tokenizer = self.processing_class.tokenizer
        return [len(ids) for part in blocks(texts, BLOCK_ROWS) for ids in tokenizer(part, verbose=False).input_ids]

    def train(self, *args: Any, **kwargs: Any) -> Any:
        output = TrainOutput(0, 0.0, {}) if self.args.decline_only else super().train(*args, **kwargs)
        held_out = next(iter(self.eval_dataset.values())) if isinstance(self.eval_dataset, dict) else self.eval_dataset
        rows = [] if held_out is None else [*check_linked_text(held_out, "eval_dataset")]
        progress = not self.args.disable_tqdm and self.is_local_process_zero()
        if not self.args.decline_only:
            output.metrics.update(self._fit_smoothing(rows, progress))
        if self._trains_decline_head():
            output.metrics["decline_texts"] = self._train_decline_head(rows, progress)
        return output

    def _fit_smoothing(self, rows: list[Row], progress: bool) -> dict[str, float]:
        if fitted := calibrate(self.base_model.eval(), self.processing_class, rows, progress):
            self.card.results.clear()  # They are those of the smoothing before.
        elif rows or not self.base_model.name_or_path:  # A checkpoint has its own.
            logger.warning("No validation mention has its gold among several candidates: the smoothing is not fitted.")
        return fitted

    def _trains_decline_head(self) -> bool:
        return bool(self.args.decline or self.args.decline_only or self.base_model.decline_head)

    def _train_decline_head(self, validation_rows: list[Row], progress: bool) -> int:
        """Return the number of texts that it was trained on."""
        if self.train_dataset is None:
            raise InputError("Training needs a train_dataset.")
        model, processor, rng = self.base_model.eval(), self.processing_class, random.Random(self.args.seed)
        written = [*self._decline_sentences, *renamed_copies(self._decline_sentences, _RENAMED_COPIES, rng)]
        if isinstance(self.train_dataset, list):
            sample = rng.sample(self.train_dataset, min(MAX_TEXTS, len(self.train_dataset)))
        else:
            sample = [*islice(self.train_dataset, MAX_TEXTS)]
        examples = (
            linked_examples([*self.check_rows(sample, "train_dataset")], processor) if self.collates_rows else sample
        )
        if not examples:
            raise InputError(self.no_examples_message)
        if self.args.decline_only:  # `preset_weights` are then the new head's alone.
            model.requires_grad_(False).remove_decline_head()
        validation = processor.with_golds([*first_rows(validation_rows)])
        DeclineTraining(model, processor, self.args.seed, progress).run([*examples, *written], validation)
        self.card.results.clear()
        return len(examples) + len(written)

    def validation_examples(self, rows: list[Row]) -> list[Example]:
        return linked_examples(rows, self.processing_class)

    def validation_collator(self, rows: list[Row]) -> DeepTypeCollator:
        """The loss of training, with the label frequencies of its rows if there are any, on texts as they are."""
        has_frequencies = self.train_dataset is not None or self.args.name_trust is None
        collator = (
            copy.copy(self.data_collator) if has_frequencies else self.default_collator(self.validation_examples(rows))
        )
        collator.informal_rate = 0.0
        return collator

    def predictor(self, rows: list[Row]) -> Callable[[list[Row]], list[dict[str, Any]]]:
        pipe = DeepTypePipeline(model=self.base_model, processor=self.processing_class, device=self.base_model.device)
        return partial(predict, pipe, batch_size=self.args.eval_batch_size, progress=False)

    def score(self, records: list[dict[str, Any]], rows: list[Row]) -> Scored:
        return Scored(records, [record["gold"] for record in records], score(records, "eval_dataset"))


def _check_window(model: DeepTypeModel, processor: DeepTypeProcessor) -> None:
    """Not every tokenizer states its encoder's limit, and a recipe may change a checkpoint's window."""
    positions = getattr(model.config.encoder_config, "max_position_embeddings", math.inf)
    limit = min(processor.tokenizer.model_max_length, positions)
    if not MIN_WINDOW_TOKENS <= processor.window_tokens <= limit:
        bound = f"{MIN_WINDOW_TOKENS} or more" if processor.window_tokens <= limit else f"the encoder's {limit} or less"
        raise InputError(f"window_tokens is {processor.window_tokens}. Make it {bound}.")


def _augmented(linked: list[Example], sentences: Sequence[Example], args: DeepTypeTrainingArguments) -> list[Example]:
    rng, originals = random.Random(args.seed), [*linked, *sentences]
    examples = draw_crops(linked, sentences, args.num_crops, args.sentence_share, rng) if args.num_crops else originals
    if args.swap_rate:
        swaps = NameSwaps(originals, examples)
        examples = [swaps.apply(example, args.swap_rate, rng) for example in examples]
    typed = sum(mention.gold is not None for example in examples for mention in example.mentions)
    logger.info(f"Training on {typed:,} typed mentions in {len(examples):,} texts.")
    return examples
