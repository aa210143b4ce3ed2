"""Answering a data set's questions, and scoring the answers."""

from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from ...data.squad import Row
from ...errors import InputError
from ...metrics import squad_scores
from ...models.gnr.document import tidy
from ...models.gnr.windows import check_fit
from ...models.registry import GNRModel, GNRPipeline, GNRProcessor


def check_limits(model: GNRModel, processor: GNRProcessor, rows: Sequence[Row]) -> None:
    """Refuse a row that is too long for this model before any time is spent on the others."""
    for row in rows:
        try:
            processor.check_size(row["context"])
            if model.config.reader == "transformer":
                for tokenizer in processor.tokenizer, processor.reranker_tokenizer:
                    check_fit(tokenizer, tidy(row["question"]), model.config.window_tokens)
        except ValueError as error:
            raise InputError(f"{row['place']}, id {row['id']}: {error}") from None


def predict(
    pipe: GNRPipeline,
    rows: Sequence[Row],
    may_abstain: bool,
    batch_size: int = 8,
    progress: bool = True,
) -> list[dict[str, Any]]:
    """Each row's `id` and best answer, which is empty only if the model `may_abstain` and has learned to."""
    answers, may_abstain = [], may_abstain and pipe.model.config.can_abstain
    for start in tqdm(range(0, len(rows), batch_size), "Answering", disable=not progress, delay=2, leave=False):
        answers += pipe(rows[start : start + batch_size], batch_size=batch_size, handle_impossible_answer=may_abstain)
    return [{"id": row["id"], **answer} for row, answer in zip(rows, answers, strict=True)]


def has_unanswerable(rows: Sequence[Row]) -> bool:
    return not all(row["answers"]["text"] for row in rows)


def score(predictions: Sequence[dict[str, Any]], rows: Sequence[Row]) -> dict[str, float]:
    """Exact match and F1, and F1 for each kind where the data mixes answerable questions with others."""
    version = "2.0" if has_unanswerable(rows) else "1.1"

    def scores(pairs: list[tuple[str, list[str]]]) -> dict[str, float]:
        return squad_scores([answer for answer, _ in pairs], [golds for _, golds in pairs], version)

    pairs = [(found["answer"], row["answers"]["text"]) for found, row in zip(predictions, rows, strict=True)]
    metrics = scores(pairs)
    kinds = {
        "f1_answerable": [pair for pair in pairs if pair[1]],
        "f1_unanswerable": [pair for pair in pairs if not pair[1]],
    }
    if all(kinds.values()):
        metrics |= {name: scores(kind)["f1"] for name, kind in kinds.items()}
    return {**metrics, "questions": len(rows)}
