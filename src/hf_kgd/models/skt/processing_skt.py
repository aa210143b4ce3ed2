"""Dialogue rows to tensors, with each distinct text held once."""

import copy
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoTokenizer, BatchFeature, PreTrainedTokenizerBase, ProcessorMixin
from transformers.utils import logging

from .dialogue_inputs import dialogues_of
from .dialogue_rows import Dialogue
from .encoding import pad
from .losses import IGNORED
from .pretrained_parts import load_generator_tokenizer
from .prompts import DEMONSTRATIONS, INSTRUCTION, CachedTokenizer, ChatPrompts, Seq2SeqPrompts
from .subjects import with_subjects
from .text_relations import TextRelations, relate

logger = logging.get_logger("transformers.hf_kgd")

NO_KNOWLEDGE_TEXT = "no passages used"
_SPLIT_CONTRACTION = re.compile(r"(?<=\w) (['\u2019]) (?=(?:s|t|m|d|re|ve|ll)\b)")
BATCH_KEYS = (
    *("user_index", "response_index", "knowledge_index", "turn_mask", "response_mask", "knowledge_mask"),
    *("knowledge_labels", "labels", "kind_labels", "reread_index", "prompt_ids", "prompt_mask", *TextRelations._fields),
    "gumbel_noise",
)


class _Text(NamedTuple):
    text: str
    is_knowledge: bool = False
    title: str = ""  # a sentence's, or the topic before the first line. Only the encoder reads it.

    @property
    def for_encoder(self) -> str:
        """
        >>> _Text("It is tall.", True, "Skerrow").for_encoder, _Text("", title="Lighthouses").for_encoder
        ('Skerrow: It is tall.', 'Lighthouses')
        """
        # A title may be half of a character, which only the texts are checked for.
        title = self.title.strip().encode(errors="replace").decode()
        return ": ".join(filter(None, (title, self.text)))


class SKTProcessor(ProcessorMixin):
    """Prepares dialogue rows for `SKTModel`.

    Args:
        tokenizer: The encoder's.
        generator_tokenizer: The pretrained generator's. For the copy decoder it is the encoder's again.
        max_utterance_length, max_knowledge_length: In word pieces. Longer texts are truncated, with a warning.
        titles: Have the encoder read the topic before the first line, and each title before its sentence.
        skip_lone_title: But not a title that the whole first pool shares, which tells no candidate from another.
        join_contractions: Write a copy decoder's "it ' s" as "it's".
        relations: Add the word features that a model with `relation_size` needs.
        prompts: Add the inputs of a pretrained generator.
        instruction: What a chat model is told to do with the sentence. `None` for any other generator.
        demonstrations: Worked examples for a chat model, each a sentence, a user's line and the reply.
    """

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        generator_tokenizer: PreTrainedTokenizerBase | None = None,
        max_utterance_length: int = 52,
        max_knowledge_length: int = 34,
        relations: bool = False,
        prompts: bool = False,
        instruction: str | None = None,
        demonstrations: Sequence[Sequence[str]] = (),
        titles: bool = False,
        join_contractions: bool = False,
        skip_lone_title: bool = False,
        **kwargs: Any,
    ) -> None:
        self.max_utterance_length, self.max_knowledge_length = max_utterance_length, max_knowledge_length
        self.titles, self.relations, self.prompts = titles, relations, prompts
        self.skip_lone_title = skip_lone_title
        self.instruction, self.demonstrations, self.join_contractions = instruction, demonstrations, join_contractions
        super().__init__(tokenizer, generator_tokenizer or copy.deepcopy(tokenizer), **kwargs)

    @classmethod
    def from_parts(cls, encoder: str, generator: str | None = None, **settings: Any) -> "SKTProcessor":
        """The processor for `SKTModel.from_parts` with the same checkpoints. It reads titles, as the paper does."""
        processor = cls(
            AutoTokenizer.from_pretrained(encoder), **{"titles": True, "join_contractions": True, **settings}
        )
        if generator:
            processor.replace_generator(generator)
        return processor

    def replace_generator(self, generator: str) -> None:
        """Prepare the inputs of this pretrained checkpoint, after `SKTModel.replace_generator`."""
        self.generator_tokenizer, is_chat_model = load_generator_tokenizer(generator)
        self.prompts = True
        if not is_chat_model:
            self.instruction, self.demonstrations = None, ()
        elif self.instruction is None:
            self.instruction, self.demonstrations = INSTRUCTION, DEMONSTRATIONS

    def __call__(
        self,
        rows: Any,
        with_labels: bool = True,
        warn: bool = True,
        return_tensors: str | None = "pt",
        documents: Any = None,
    ) -> BatchFeature:
        """One batch of PyTorch tensors, from whatever the pipeline takes. Position 0 of every pool is "no knowledge".

        | key | shape | holds |
        |---|---|---|
        | `input_ids`, `attention_mask` | (texts, length) | each distinct text |
        | `user_index`, `response_index` | (batch, turns) | rows of `input_ids` |
        | `turn_mask`, `response_mask` | (batch, turns) | real turns, and those with a response |
        | `knowledge_index`, `knowledge_mask`, `knowledge_labels` | (batch, turns, pool) | rows, real ones, golds |
        | `labels` | (batch, turns, limit) | the replies' tokens, if `with_labels` and there are any |
        """
        if return_tensors not in ("pt", None):
            raise ValueError(f'This processor makes torch tensors only: leave out return_tensors="{return_tensors}".')
        dialogues = list(dialogues_of(rows, documents))
        if not dialogues:
            raise ValueError("There are no rows to prepare.")
        if warn:
            self.warn_about_truncation(dialogues)
        texts = {_Text(NO_KNOWLEDGE_TEXT, True): 0}  # Index 0 is both "no knowledge" and padding.

        def index(text: _Text) -> int:
            return texts.setdefault(text, len(texts))

        turns = [turn for dialogue in dialogues for turn in dialogue]
        read = [texts_of_turn for dialogue in dialogues for texts_of_turn in self._lines_and_pools(dialogue)]
        columns: dict[str, Sequence[Any]] = {
            "user_index": [index(line) for line, _ in read],
            "response_index": [index(_Text(turn.response or "")) for turn in turns],
            "knowledge_index": [[0, *map(index, pool)] for _, pool in read],
            "turn_mask": [True] * len(turns),
            "response_mask": [turn.response is not None for turn in turns],
            "knowledge_mask": [[True] * (len(turn.knowledge) + 1) for turn in turns],
            "knowledge_labels": [[i in turn.labels for i in range(-1, len(turn.knowledge))] for turn in turns],
        }
        if self.relations:
            related = [
                relate(turn, dialogue[:t], dialogue[0].topic if self.titles else "")
                for dialogue in dialogues
                for t, turn in enumerate(dialogue)
            ]
            columns.update(zip(TextRelations._fields, zip(*related, strict=True), strict=True))
            columns["kind_labels"] = [IGNORED if turn.kind is None else turn.kind for turn in turns]
            # These texts come last, and only the reranker reads them.
            columns["reread_index"] = [
                [0, *(index(_Text(text, True)) for text in with_subjects(turn.knowledge))] for turn in turns
            ]
        lengths = list(map(len, dialogues))
        batch = {name: _grid(values, lengths) for name, values in columns.items()}
        batch["knowledge_mask"][..., 0] = True  # Padding turns need a candidate too, for their softmax.
        tokenize = CachedTokenizer.of(self.tokenizer)
        encoded = [tokenize(text.for_encoder, self._limit(text.is_knowledge)) for text in texts]
        batch["input_ids"], batch["attention_mask"] = pad(encoded, self.tokenizer.pad_token_id)
        if self.prompts:
            batch["prompt_ids"], batch["prompt_mask"] = self._prompt_halves(texts)
        if with_labels and any(columns["response_mask"]):
            batch["labels"] = self._labels([turn.response or "" for turn in turns], lengths)
        return BatchFeature(batch)

    def decode_replies(self, sequences: torch.Tensor) -> list[str]:
        """The text of what `SKTModel.generate` returns."""
        replies = [text.strip() for text in self.reply_tokenizer.batch_decode(sequences, skip_special_tokens=True)]
        if self.join_contractions and not self.prompts:
            return [_SPLIT_CONTRACTION.sub(r"\1", reply) for reply in replies]
        return replies

    @property
    def reply_tokenizer(self) -> PreTrainedTokenizerBase:
        """The copy decoder writes with the encoder's tokens, also with any that were added to them."""
        return self.generator_tokenizer if self.prompts else self.tokenizer

    def warn_about_truncation(self, dialogues: Iterable[Dialogue]) -> int:
        """Warn of the distinct texts that are over the limits, and return their count."""
        texts = {
            text
            for dialogue in dialogues
            for turn, (line, pool) in zip(dialogue, self._lines_and_pools(dialogue), strict=True)
            for text in (line, _Text(turn.response or ""), *pool)
        }
        tokenize = CachedTokenizer.of(self.tokenizer)
        count = sum(tokenize.truncates(text.for_encoder, self._limit(text.is_knowledge)) for text in texts)
        if count:
            logger.warning(
                f"{count:,} of {len(texts):,} texts were cut: the model reads the first {self.max_utterance_length} "
                f"word pieces of an utterance and {self.max_knowledge_length} of a knowledge sentence."
            )
        return count

    def _lines_and_pools(self, dialogue: Dialogue) -> Iterator[tuple[_Text, list[_Text]]]:
        # The first pool decides for all turns, because the selector knows a used sentence by its row.
        first_titles = {title.strip() for title, _ in dialogue[0].knowledge}
        skipped = first_titles if self.skip_lone_title and len(first_titles) == 1 else set()

        def read(title: str) -> str:
            return title.strip() if self.titles and title.strip() not in skipped else ""

        for turn in dialogue:
            pool = [_Text(text, True, read(title)) for title, text in turn.knowledge]
            yield _Text(turn.user, False, read(turn.topic)), pool

    def _limit(self, is_knowledge: bool) -> int:
        return self.max_knowledge_length if is_knowledge else self.max_utterance_length

    def _prompter(self) -> Seq2SeqPrompts | ChatPrompts:
        tokenize = CachedTokenizer.of(self.generator_tokenizer)
        if self.instruction is None:
            return Seq2SeqPrompts(tokenize)
        return ChatPrompts(tokenize, self.instruction, tuple(map(tuple, self.demonstrations)))

    def _prompt_halves(self, texts: Iterable[_Text]) -> tuple[torch.Tensor, torch.Tensor]:
        prompter = self._prompter()
        # Twice the limit leaves room for all that the encoder's tokenizer reads.
        halves = [
            (prompter.sentence if is_knowledge else prompter.line)(text, 2 * self._limit(is_knowledge))
            for text, is_knowledge, _ in texts
        ]
        return pad(halves, self.generator_tokenizer.pad_token_id or 0)

    def _labels(self, responses: list[str], lengths: list[int]) -> torch.Tensor:
        """Padded to the limit, because Trainer can join only batches whose last axes agree."""
        if self.prompts:
            prompter, limit = self._prompter(), 2 * self.max_utterance_length
            targets = [prompter.target(response, limit) for response in responses]
        else:
            tokenize, limit = CachedTokenizer.of(self.tokenizer), self.max_utterance_length
            targets = [tokenize(response, limit)[1:] for response in responses]  # [CLS] starts the decoder.
        labels = _grid(targets, lengths, IGNORED)
        return torch.nn.functional.pad(labels, (0, limit - labels.shape[-1]), value=IGNORED)


def _grid(per_turn: Sequence[Any], lengths: list[int], padding: int = 0) -> torch.Tensor:
    """Lay out one array per turn as (dialogues, turns, ...), padded on every axis."""
    arrays = [np.asarray(value) for value in per_turn]
    shape = tuple(map(max, zip(*(array.shape for array in arrays), strict=True)))
    grid = np.full((len(lengths), max(lengths), *shape), padding, dtype=arrays[0].dtype)
    places = ((dialogue, turn) for dialogue, length in enumerate(lengths) for turn in range(length))
    for (dialogue, turn), array in zip(places, arrays, strict=True):
        grid[dialogue, turn, ...][tuple(slice(size) for size in array.shape)] = array
    return torch.from_numpy(grid)


SKTProcessor.register_for_auto_class("AutoProcessor")
