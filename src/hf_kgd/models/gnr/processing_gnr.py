"""From questions and texts to the model's queries, and from its spans back to characters."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from tokenizers import Tokenizer, models, normalizers
from transformers import AutoTokenizer, BatchFeature, PreTrainedTokenizerBase, PreTrainedTokenizerFast, ProcessorMixin

from .answers import answer_columns, find_answer
from .document import has_words, tidy
from .query import PreparedContext, Query
from .rows import as_rows, naming_row

MAX_QUESTION_CHARACTERS = 2_000
UNKNOWN_WORD = "<unknown word>"


def whole_word_tokenizer(words: Sequence[str]) -> PreTrainedTokenizerBase:
    """Numbers `words` from 1 and all others 0. It ignores case if no word has a capital."""
    backend = Tokenizer(models.WordLevel({word: i for i, word in enumerate([UNKNOWN_WORD, *words])}, UNKNOWN_WORD))
    if all(word == word.lower() for word in words):
        backend.normalizer = normalizers.Lowercase()
    return PreTrainedTokenizerFast(tokenizer_object=backend, unk_token=UNKNOWN_WORD)


class GNRProcessor(ProcessorMixin):
    """Prepares the inputs of a [`GNRModel`] and decodes its outputs.

    Args:
        tokenizer: the span encoder's, or the one that numbers the BiLSTM reader's word vectors.
        reranker_tokenizer: the cross-encoder's. The BiLSTM reader has none.
        max_context_characters: longer texts are refused. The BiLSTM reader holds a state for every word, so the
            default is 300,000 for it and 10 million for the transformer reader.
    """

    def __init__(
        self,
        tokenizer: PreTrainedTokenizerBase,
        reranker_tokenizer: PreTrainedTokenizerBase | None = None,
        max_context_characters: int | None = None,
    ) -> None:
        self.max_context_characters = max_context_characters or (300_000 if reranker_tokenizer is None else 10_000_000)
        # ProcessorMixin cannot save an absent tokenizer, so an empty one stands in.
        super().__init__(tokenizer, whole_word_tokenizer([]) if reranker_tokenizer is None else reranker_tokenizer)

    @classmethod
    def from_parts(cls, encoder: str, reranker: str) -> "GNRProcessor":
        """The processor for [`GNRModel.from_parts`] with the same arguments."""
        return cls(AutoTokenizer.from_pretrained(encoder), AutoTokenizer.from_pretrained(reranker))

    def prepare(self, context: str | PreparedContext) -> PreparedContext:
        """Split and index a text. The result stands for that text in any number of calls."""
        if isinstance(context, PreparedContext):
            return context
        check_context(context)
        self.check_size(context)
        return PreparedContext(context, self.tokenizer, self.reranker_tokenizer)

    def check_size(self, context: str) -> None:
        if len(context) > self.max_context_characters:
            raise ValueError(
                f"The context has {len(context):,} characters and this model takes {self.max_context_characters:,}: "
                "ask about a part of it."
            )

    def __call__(
        self,
        rows: Any = None,
        context: Any = None,
        answers: Any = None,
        *,
        question: Any = None,
        with_labels: bool = True,
        return_tensors: str | None = "pt",
    ) -> BatchFeature:
        """The model's `queries` and, if `with_labels` and the rows have `answers`, each first answer's `labels`.

        | input | example |
        |---|---|
        | a row, rows, a `Dataset` or a dict of columns, as in the Hub's `squad` | `processor(dataset[:8])` |
        | a question or several, with one context or one each | `processor(question="Who?", context=text)` |

        An offset that misses its answer moves to the nearest occurrence.
        """
        if return_tensors not in ("pt", None):
            raise ValueError(f'This processor makes torch tensors only: leave out return_tensors="{return_tensors}".')
        given = as_rows(rows if question is None else question, context, answers)
        prepare = cache(self.prepare)  # Questions often share their context.
        queries, labels = [], []
        for number, row in enumerate(given.rows, 1):
            with naming_row(None if given.is_single else number):
                if not isinstance(row["context"], PreparedContext):
                    check_context(row["context"])
                queries.append(Query(check_question(row["question"]), prepare(row["context"])))
                if with_labels and row.get("answers") is not None:
                    labels.append(_label(queries[-1].context, row["answers"]))
                if len(labels) not in (0, len(queries)):
                    raise ValueError('Only some rows have "answers": give them for all rows, or for none.')
        if not queries:
            raise ValueError("There are no rows: give at least one question.")
        # accelerate takes the size of a stream's batch from its first entry, which has to be a tensor.
        return BatchFeature(({"labels": torch.tensor(labels)} if labels else {}) | {"queries": queries})

    def decode_answers(
        self, queries: Sequence[Query], outputs: Any, top_k: int = 1, handle_impossible_answer: bool = False
    ) -> list[list[dict[str, Any]]]:
        """Each query's best `top_k` answers. With `handle_impossible_answer`, the empty answer is one of the rivals."""
        results = []
        for row, query in enumerate(queries):
            log_probs = outputs["log_probs"][row].detach()
            found = [
                (log_prob, query.context.characters(*span))
                for log_prob, span in zip(log_probs[:top_k], outputs["spans"][row, :top_k].tolist(), strict=True)
                if log_prob > -torch.inf
            ]
            if handle_impossible_answer:
                nothing = log_probs[0] + outputs["no_answer_logits"][row].detach()
                total = torch.nn.functional.softplus(nothing)
                found = [(log_prob - total, span) for log_prob, span in [*found, (nothing, (0, 0))]]
                found = sorted(found, key=lambda answer: -answer[0])[:top_k]
            text = query.context.text
            results.append(
                [
                    {"answer": text[start:end], "start": start, "end": end, "score": float(log_prob.exp())}
                    for log_prob, (start, end) in found
                ]
            )
        return results


def _label(context: PreparedContext, answers: Any) -> tuple[int, int]:
    """The first and last word of the first answer, or -1 twice if there is none."""
    answers = answer_columns(answers)
    if not answers["text"]:
        return -1, -1
    text = answers["text"][0]
    if (span := find_answer(context.text, text, answers["answer_start"][0])) is None:
        raise ValueError(f"The answer {text[:60]!r} is not in its context: copy it from the context exactly.")
    return context.covering_words(*span)


def check_context(context: object) -> None:
    if not isinstance(context, str):
        raise ValueError(f"The context must be a string, not {type(context).__name__}.")
    if not has_words(context):
        raise ValueError("The context is empty: give the text that holds the answer.")


def check_question(question: object) -> str:
    """The question as the readers take it, or the reason why they cannot."""
    if not isinstance(question, str):
        raise ValueError(f"The question must be a string, not {type(question).__name__}.")
    question = question.strip()  # one of SQuAD's is padded with 25,000 spaces
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise ValueError(
            f"The question has {len(question):,} characters and the limit is {MAX_QUESTION_CHARACTERS:,}: shorten it. "
            "Long text belongs in the context."
        )
    if not has_words(question := tidy(question)):
        raise ValueError("The question is empty: say what to look for.")
    return question


GNRProcessor.register_for_auto_class()
