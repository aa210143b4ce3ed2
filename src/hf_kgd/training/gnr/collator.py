"""From SQuAD rows to a batch."""

from dataclasses import dataclass
from typing import Any

from ...data.squad import Row
from ...models.registry import GNRProcessor


@dataclass
class GNRCollator:
    processor: GNRProcessor

    def __call__(self, rows: list[Row]) -> dict[str, Any]:
        return self.processor(*([row[column] for row in rows] for column in ("question", "context", "answers")))
