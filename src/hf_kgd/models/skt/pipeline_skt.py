"""The `knowledge-grounded-dialogue` pipeline."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch
from transformers import Pipeline

from .dialogue_rows import NO_KNOWLEDGE, Dialogue, Row, parse_dialogue
from .replying import write_replies

TASK = "knowledge-grounded-dialogue"
Result = dict[str, Any]


class SKTPipeline(Pipeline):
    """Chooses a sentence for the last turn of a dialogue, and replies from it.

    Example:
        pipe({"turns": [{"user": "Who built it?", "knowledge": [{"title": "Light", "text": "Ada Voss built it."}]}]})

    | argument | effect |
    |---|---|
    | `generate=False` | only select; `response` is `None` |
    | `exclude=[...]` | positions in the last pool that may not be chosen; -1 is "no knowledge" |
    | `gold_history=True` | take earlier turns' sentences from their `labels`, not from their replies |
    | `batch_size` | dialogues per batch of a list, 8 by default |
    | any other | goes to transformers' `generate`: `num_beams`, `do_sample`, `streamer` |

    A result has `response`, `knowledge_index` (-1 for none), `knowledge` (the sentence, or `None`) and `score` (the
    prior's probability of the choice).
    """

    _load_processor = True
    _load_tokenizer = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __call__(self, inputs: Row | Iterable[Row | Dialogue], batch_size: int | None = None, **kwargs: Any) -> Any:
        if isinstance(inputs, Mapping | str):
            dialogues = [parse_dialogue(inputs)]
        else:
            dialogues = [_parse_numbered(row, number) for number, row in enumerate(inputs, 1)]
        self.processor.report_cut_texts(dialogues)
        size, options = batch_size or self._batch_size or 8, {**self._forward_params, **kwargs}
        results = []
        # The base class pads tensors of single inputs into a batch. Ours share their texts, so they are built whole.
        for start in range(0, len(dialogues), size):
            results += self.postprocess(self.forward(self.preprocess(dialogues[start : start + size]), **options))
        return results[0] if isinstance(inputs, Mapping) else results

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict, dict, dict]:
        return {}, kwargs, {}

    def preprocess(self, dialogues: list[Dialogue]) -> dict[str, Any]:
        return {"dialogues": dialogues, "batch": self.processor(dialogues, with_labels=False, warn=False)}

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


def _parse_numbered(row: Row | Dialogue, number: int) -> Dialogue:
    try:
        return parse_dialogue(row)
    except ValueError as error:
        raise ValueError(f"row {number}: {error}") from None
