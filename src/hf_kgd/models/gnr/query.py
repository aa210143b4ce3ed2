"""What the processor hands to the model, and what a reader owes the search."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from .document import Document
from .lexical import LexicalIndex, stem

_PRONOUNS = {"he", "she", "it", "they", "him", "her", "them", "his", "its", "their", "this", "these"}
_WORD_MARKERS = "\u2581", "\u0120"  # how SentencePiece and byte-level BPE begin a word; WordPiece has no mark


class WordPieces(NamedTuple):
    """The token ids of some words, one word after another, and the place at which each word's begin."""

    ids: list[int]
    starts: np.ndarray


class PreparedContext(Document):
    """A document with all the work that no question changes, each part done when a reader first needs it.

    It holds the tokenizers because the model decides which few sentences are worth tokenizing.
    """

    def __init__(self, text: str, tokenizer: PreTrainedTokenizerBase, reranker_tokenizer: PreTrainedTokenizerBase):
        super().__init__(text)
        self.tokenizer, self.reranker_tokenizer = tokenizer, reranker_tokenizer

    @cached_property
    def lexical_index(self) -> LexicalIndex:
        return LexicalIndex(self)

    @cached_property
    def vocabulary_tokens(self) -> np.ndarray:
        return self.whole_word_tokens(self.vocabulary)

    def whole_word_tokens(self, words: list[str]) -> np.ndarray:
        """The reranker's token for each whole word, or else its stem, or -1. Looking up is quicker than tokenizing."""
        look_up = self.reranker_tokenizer.backend_tokenizer.token_to_id
        marker = next((mark for mark in _WORD_MARKERS if look_up(mark + "a") is not None), "")
        tokens = np.array([look_up(marker + word.lower()) or -1 for word in words], np.int64)
        missing = np.flatnonzero(tokens < 0)
        tokens[missing] = [look_up(marker + own) or -1 for own in stem([words[place].lower() for place in missing])]
        return tokens

    @cached_property
    def vocabulary_pieces(self) -> WordPieces:
        return self.word_pieces(self.vocabulary)

    def word_pieces(self, words: list[str]) -> WordPieces:
        found = self.tokenizer(words, is_split_into_words=True, add_special_tokens=False, verbose=False)
        return WordPieces(found["input_ids"], np.searchsorted(found.word_ids(), np.arange(len(words))))


@dataclass
class Query:
    """A question on a context.

    Attributes:
        answer: the gold's first and last word. The model takes it from the labels.
        pronoun_sentence: where a first search answered only "she" or "it", so that a second looks for the name.
    """

    question: str
    context: PreparedContext
    answer: tuple[int, int] | None = None
    pronoun_sentence: int | None = None

    @property
    def gold_path(self) -> tuple[int, int, int]:
        """The search's three right choices: the sentence, the start within it, and the words after the start."""
        if self.answer is None:
            return -1, -1, -1
        first, last = self.answer
        sentence = int(self.context.word_sentences[first])
        return sentence, first - int(self.context.bounds[sentence]), last - first

    def with_label(self, first: int, last: int) -> "Query":
        return replace(self, answer=None if first < 0 else (first, last))

    def again_if_pronoun(self, first: int, last: int) -> "Query":
        """The query to search with next, given the first and last word of its best answer."""
        if first != last or self.context.vocabulary[self.context.word_ids[first]].casefold() not in _PRONOUNS:
            return self
        return replace(self, pronoun_sentence=int(self.context.word_sentences[first]))

    @cached_property
    def reach(self) -> np.ndarray:
        """The context's `reach`, stretched for a gold answer that crosses the end of its sentence."""
        if self.answer is None:
            return self.context.reach
        first, last = self.context.word_sentences[list(self.answer)]
        reach = self.context.reach.copy()
        reach[first] = max(reach[first], self.context.bounds[last + 1])
        return reach


class Requested(NamedTuple):
    """Which of a reader's inner tensors the caller wants back."""

    hidden_states: bool = False
    attentions: bool = False


NOTHING = Requested()


class Reading(Protocol):
    """A reader at work on one batch. Its methods are called once each, in this order.

    `words` is `(batch, beam width, choices)`: for each beam entry a run of word numbers, of which `allowed` marks
    those that count. Whatever is scored for the others is ignored.

    Attributes:
        sentence_scores: `(batch, sentences)`, minus infinity for padding and for sentences ruled out.
        pruning_loss: `(batch,)`, what teaches a reader that rules sentences out to keep the right one.
        hidden_states, attentions: those of [`GNROutput`], if requested, once the starts are scored.
    """

    sentence_scores: Tensor
    pruning_loss: Tensor
    hidden_states: tuple[Tensor, ...] | None
    attentions: tuple[Tensor, ...] | None

    def start_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        """Each run is a sentence."""

    def end_scores(self, words: Tensor, allowed: Tensor) -> Tensor:
        """Each run goes from a chosen start word to the sentence's end."""

    def no_answer_scores(self, first: Tensor, last: Tensor) -> Tensor:
        """`(batch,)`, the log-odds of "no answer" against the best span, given its first and last word."""
