"""`evaluate` module: SQuAD's exact match and F1, in percent."""

from collections.abc import Mapping
from typing import Any

import datasets
import evaluate

from hf_kgd.metrics.answers import squad_scores


class Squad(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        answers = {"text": datasets.List(text), "answer_start": datasets.List(datasets.Value("int64"))}
        return evaluate.MetricInfo(
            description="SQuAD's exact match and F1, in percent.",
            citation="",
            inputs_description='Predictions are {"id", "prediction_text"} and references {"id", "answers"}.',
            features=datasets.Features(
                predictions={"id": text, "prediction_text": text}, references={"id": text, "answers": answers}
            ),
        )

    def compute(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> dict[str, float] | None:
        """Predictions may also map ids to texts, as the official files do, and may lack ids or have others."""
        if predictions is None or references is None:
            return super().compute(predictions=predictions, references=references, **kwargs)
        return self._compute(predictions, references, **kwargs)  # `evaluate` would insist on lists of one length

    def _compute(self, predictions: Any, references: Any, version: str = "2.0") -> dict[str, float]:
        if not isinstance(predictions, Mapping):
            predictions = {prediction["id"]: prediction["prediction_text"] for prediction in predictions}
        texts = {str(key): text for key, text in predictions.items()}
        found = [texts.get(str(row["id"])) for row in references]
        return squad_scores(found, [row["answers"]["text"] for row in references], version)
