"""The `knowledge-grounded-dialogue` pipeline."""

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import islice
from typing import Any

import numpy as np
import torch
from torch.utils.data import Dataset
from transformers import Pipeline

from .dialogue_inputs import dialogues_of, is_one_dialogue
from .dialogue_rows import NO_KNOWLEDGE, Dialogue
from .replying import write_replies

TASK = "knowledge-grounded-dialogue"
Result = dict[str, Any]


class SKTPipeline(Pipeline):
    """Chooses a sentence for the last turn of a dialogue, and replies from it.

    Example:
        pipe({"turns": [{"user": "Who built it?", "knowledge": [{"title": "Light", "text": "Ada Voss built it."}]}]})
        pipe([{"role": "user", "content": "Who built it?"}], documents=[{"title": "Light", "text": "Ada built it."}])

    | input | output |
    |---|---|
    | a row, or a chat | a result |
    | a list of them, a `datasets.Dataset`, or the dict of lists of a batched `map` | a list |
    | a generator, a stream or a `KeyDataset` | an iterator, which reads its input as it goes |

    | argument | effect |
    |---|---|
    | `documents=[...]` | a chat's candidates; for several chats, one list for all or a list for each |
    | `generate=False` | only select; `response` is `None` |
    | `exclude=[...]` | positions in the last pool that may not be chosen; -1 is "no knowledge" |
    | `gold_history=True` | take earlier turns' sentences from their `labels`, not from their replies |
    | `batch_size` | dialogues per batch: by default 8, or 1 of an input without a length |
    | any other | goes to transformers' `generate`: `num_beams`, `do_sample`, `streamer` |

    A result has `response`, `knowledge_index` (-1 for none), `knowledge` (the sentence, or `None`) and `score` (the
    prior's probability of the choice).
    """

    _load_processor = True
    _load_tokenizer = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.model.eval()  # A trainer leaves its dropout on.

    def __call__(
        self, inputs: Any, batch_size: int | None = None, num_workers: int | None = None, **kwargs: Any
    ) -> Any:
        """`num_workers` is accepted as by other pipelines, but inputs are always prepared in this process."""
        usual_size = self._batch_size or (8 if isinstance(inputs, Sized) else 1)  # A stream's next item may be slow.
        size: int = usual_size if batch_size is None else batch_size
        if not isinstance(size, int | np.integer) or size < 1:
            raise ValueError(f"batch_size must be a whole number of at least 1, not {size!r}.")
        options = {**self._forward_params, **kwargs}
        dialogues = dialogues_of(inputs, options.pop("documents", None))
        if not isinstance(inputs, Sized):
            return self._results(dialogues, size, options)
        if isinstance(inputs, Dataset):
            return _SizedIterator(self._results(dialogues, size, options), len(inputs))
        checked = list(dialogues)
        self.processor.warn_about_truncation(checked)
        results = list(self._results(checked, size, options, warn=False))
        return results[0] if is_one_dialogue(inputs) else results

    def _results(
        self, dialogues: Iterable[Dialogue], size: int, options: dict[str, Any], warn: bool = True
    ) -> Iterator[Result]:
        # The base class pads tensors of single inputs into a batch. Ours share their texts, so they are built whole.
        remaining = iter(dialogues)
        while batch := list(islice(remaining, size)):
            yield from self.postprocess(self.forward(self.preprocess(batch, warn), **options))

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict, dict, dict]:
        return {}, kwargs, {}

    def preprocess(self, dialogues: list[Dialogue], warn: bool = True) -> dict[str, Any]:
        return {"dialogues": dialogues, "batch": self.processor(dialogues, with_labels=False, warn=warn)}

    def _ensure_tensor_on_device(self, inputs: dict[str, Any], device: torch.device) -> dict[str, Any]:
        return {**inputs, "batch": inputs["batch"].to(device)} if "batch" in inputs else inputs

    def _forward(
        self,
        inputs: dict[str, Any],
        generate: bool = True,
        exclude: Sequence[int] = (),
        gold_history: bool = False,
        **generation: Any,
    ) -> dict[str, Any]:
        dialogues = inputs["dialogues"]
        logits = self.model.select(**inputs["batch"], gold_history=gold_history)
        if exclude:
            for dialogue in dialogues:
                if not set(exclude) < set(range(NO_KNOWLEDGE, len(dialogue[-1].knowledge))):
                    raise ValueError("exclude must name positions in the last pool, and leave at least one or -1.")
            logits[:, [index + 1 for index in exclude]] = -torch.inf
        scores, places = logits.softmax(-1).max(-1)
        choices = {"dialogues": dialogues, "indices": (places - 1).tolist(), "scores": scores.tolist()}
        replies = write_replies(self.model, self.processor, **choices, **generation) if generate else None
        return {**choices, "replies": replies}

    def postprocess(self, outputs: dict[str, Any]) -> list[Result]:
        return [
            {
                "response": outputs["replies"][number] if outputs["replies"] else None,
                "knowledge_index": index,
                "knowledge": None if index == NO_KNOWLEDGE else dialogue[-1].knowledge[index].text,
                "score": outputs["scores"][number],
            }
            for number, (dialogue, index) in enumerate(zip(outputs["dialogues"], outputs["indices"], strict=True))
        ]

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)
        self.processor.save_pretrained(save_directory)


class _SizedIterator(Iterator[Result]):
    """Results as they are asked for, with a length for a progress bar."""

    def __init__(self, results: Iterator[Result], count: int) -> None:
        self._results, self._count = results, count

    def __next__(self) -> Result:
        return next(self._results)

    def __len__(self) -> int:
        return self._count
