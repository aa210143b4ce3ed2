"""The `question-answering` pipeline."""

import os
from collections.abc import Iterator
from itertools import islice
from numbers import Integral
from typing import Any

from torch.utils.data import Dataset
from transformers import BatchFeature, Pipeline

from .precision import set_precision
from .processing_gnr import check_context, check_question
from .query import PreparedContext
from .rows import Rows, as_rows, naming_row

TASK = "question-answering"


class GNRPipeline(Pipeline):
    """Finds the span of a text that answers a question.

    | input | result |
    |---|---|
    | `question=str, context=str`, or one `{"question", "context"}` row | an answer |
    | `question=[...]` with one context or as many | a list of answers |
    | a list or `datasets.Dataset` of rows, or the dict of lists of a batched `map` | a list of answers |
    | a generator, a stream or a `KeyDataset`, of rows or of questions | an iterator, which reads a batch at a time |

    An answer is `{"answer", "start", "end", "score"}`, with `context[start:end] == answer`. With `top_k` above 1, a
    list of distinct answers, best first, takes its place.

    Args:
        top_k: how many answers to give for each question.
        beam_size: read exactly this many sentences. By default the model reads fewer when the lead is clear.
        max_answer_len: the longest answer, in words and punctuation marks.
        handle_impossible_answer: let the empty answer, at offsets 0 and 0, compete with the spans.
        batch_size: questions searched together.
        precision: `"fp32"`, `"bf16"` or `"int8"`, given when the pipeline is made. It converts the model in place.
            `"int8"` makes the CPU the default device.
    """

    _load_processor = True
    _load_tokenizer = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False

    def __init__(self, *args: Any, precision: str | None = None, **kwargs: Any) -> None:
        if precision == "int8" and kwargs.get("device") is None:
            kwargs["device"] = "cpu"  # transformers would pick an accelerator.
        super().__init__(*args, **kwargs)
        self.model.eval()  # A trainer leaves its dropout on.
        self._last_context: PreparedContext | None = None
        if precision is not None:
            set_precision(self.model, precision)

    def _sanitize_parameters(
        self,
        top_k: int | None = None,
        beam_size: int | None = None,
        max_answer_len: int | None = None,
        handle_impossible_answer: bool | None = None,
        **unknown: Any,
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown:
            raise TypeError(
                f"This pipeline has no {min(unknown)}: it reads a text of any length whole, and takes top_k, "
                "beam_size, max_answer_len, handle_impossible_answer and batch_size."
            )
        if handle_impossible_answer and not self.model.config.can_abstain:
            raise ValueError(
                "This model never learned to abstain, as it has seen no unanswerable questions: leave "
                "handle_impossible_answer out, or train it on some."
            )
        search = _given(top_k=top_k, beam_size=beam_size, max_answer_len=max_answer_len)
        search = {name: _check_count(name, value) for name, value in search.items()}
        return {}, search, _given(top_k=top_k, handle_impossible_answer=handle_impossible_answer)

    def __call__(
        self,
        inputs: Any = None,
        context: Any = None,
        *,
        question: Any = None,
        batch_size: int | None = None,
        num_workers: int | None = None,
        **options: Any,
    ) -> Any:
        """`num_workers` is accepted as by other pipelines, but inputs are always prepared in this process."""
        _, search, decoding = self._sanitize_parameters(**options)
        search, decoding = {**self._forward_params, **search}, {**self._postprocess_params, **decoding}
        batch_size = _check_count("batch_size", (self._batch_size or 1) if batch_size is None else batch_size)
        inputs = inputs if question is None else question
        given = as_rows(inputs, context)
        pairs = _checked_pairs(given)
        if given.is_stream or isinstance(inputs, Dataset):
            batches = iter(lambda: list(islice(pairs, batch_size)), [])
            results = (answer for batch in batches for answer in self.run_single(batch, {}, search, decoding))
            return results if given.is_stream else _SizedIterator(results, len(inputs))
        answers = self._answer_all(list(pairs), batch_size, search, decoding)
        return answers[0] if given.is_single else answers

    def _answer_all(
        self, pairs: list[tuple[str, str]], batch_size: int, search: dict[str, Any], decoding: dict[str, Any]
    ) -> list[Any]:
        # Questions on the same text are taken together, so that it is prepared once.
        first_seen: dict[str, int] = {}
        order = sorted(range(len(pairs)), key=lambda i: first_seen.setdefault(pairs[i][1], i))
        answers: dict[int, Any] = {}
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
            answers.update(zip(batch, self.run_single([pairs[i] for i in batch], {}, search, decoding), strict=True))
        return [answers[i] for i in range(len(pairs))]

    def preprocess(self, pairs: list[tuple[str, str]]) -> BatchFeature:
        contexts = []
        for _, text in pairs:
            context = self._last_context
            if context is None or context.text != text:
                context = self._last_context = self.processor.prepare(text)
            contexts.append(context)
        return self.processor([question for question, _ in pairs], contexts)

    def _forward(self, inputs: dict[str, Any], **search: Any) -> dict[str, Any]:
        return {**inputs, **self.model(**inputs, **search, return_dict=True)}

    def postprocess(self, outputs: dict[str, Any], top_k: int = 1, handle_impossible_answer: bool = False) -> list[Any]:
        found = self.processor.decode_answers(outputs["queries"], outputs, top_k, handle_impossible_answer)
        return [answers[0] if top_k == 1 else answers for answers in found]

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


class _SizedIterator(Iterator[Any]):
    """Results as they are asked for, with a length for a progress bar."""

    def __init__(self, results: Iterator[Any], count: int) -> None:
        self._results, self._count = results, count

    def __next__(self) -> Any:
        return next(self._results)

    def __len__(self) -> int:
        return self._count


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _check_count(name: str, value: Any) -> int:
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def _checked_pairs(given: Rows) -> Iterator[tuple[str, str]]:
    for number, row in enumerate(given.rows, 1):
        with naming_row(None if given.is_single else number):
            check_question(row["question"])
            check_context(row["context"])
        yield row["question"], row["context"]
