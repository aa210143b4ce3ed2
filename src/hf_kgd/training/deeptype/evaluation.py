"""Linking a data set's mentions, and scoring the links beside the prior's and the type oracle's."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from tqdm import tqdm

from ...errors import InputError
from ...metrics import linking_accuracy
from ...models.registry import DeepTypePipeline

logger = logging.getLogger(__name__)

Row = Mapping[str, Any]


def predict(
    pipe: DeepTypePipeline,
    rows: Sequence[Row],
    batch_size: int = 8,
    progress: bool = True,
) -> list[dict]:
    """A record per mention: its row's `id`, the pipeline's result, the `gold`, and what `prior` and `oracle` choose.

    If the pipeline declines, it also says whether the `gold_is_candidate`.
    """
    records: dict[int, list[dict]] = {}
    by_length = sorted(range(len(rows)), key=lambda i: len(rows[i]["text"]))  # Batches then need little padding.
    for start in tqdm(range(0, len(rows), batch_size), "Linking", disable=not progress, delay=2, leave=False):
        numbers = by_length[start : start + batch_size]
        batch = [rows[i] for i in numbers]
        processor, entities = pipe.processor, (mention["entity"] for row in batch for mention in row["mentions"])
        labels = processor.system.labels(processor.knowledge_base, entities)
        linked = zip(numbers, batch, processor.prepare(batch), pipe(batch, batch_size=batch_size), strict=True)
        for number, row, passage, results in linked:
            records[number] = []
            for given, mention, result in zip(row["mentions"], passage.mentions, results, strict=True):
                gold, options = given["entity"], mention.options
                prior = options[0].entity if options else None
                oracle = next((option.entity for option in options if option.labels == labels[gold]), prior)
                known = {"gold": gold, "prior": prior, "oracle": oracle, "gold_has_types": labels[gold] is not None}
                if pipe.declines:
                    known["gold_is_candidate"] = any(option.entity == gold for option in options)
                records[number].append({"id": row["id"], **result, **known})
    return [record for number in range(len(rows)) for record in records[number]]


def score(records: Sequence[Row], name: str) -> dict[str, float]:
    """The oracle takes the most linked candidate that agrees with the gold on every axis."""
    if not records:
        raise InputError(f"{name} has no mentions to score. Add some, with their entities.")
    golds = [record["gold"] for record in records]
    choosers = {"accuracy": "entity", "prior_accuracy": "prior", "oracle_accuracy": "oracle"}
    metrics = {metric: linking_accuracy([record[key] for record in records], golds) for metric, key in choosers.items()}
    typed = 100 * sum(record["gold_has_types"] for record in records) / len(records)
    return {**metrics, **_declining_metrics(records), "typed_golds": typed, "mentions": len(records)}


def _declining_metrics(records: Sequence[Row]) -> dict[str, float]:
    """Of the mentions with candidates: the share declined where the gold is among them, and where it is not."""
    metrics = {}
    for name, is_candidate in ("declined_with_gold", True), ("declined_without_gold", False):
        if own := [r for r in records if r.get("gold_is_candidate") is is_candidate and r["prior"] is not None]:
            metrics[name] = 100 * sum(record["entity"] is None for record in own) / len(own)
    return metrics
