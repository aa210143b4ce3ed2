"""From SQuAD rows to a batch."""

from dataclasses import dataclass

from transformers import BatchFeature

from ...data.squad import Row
from ...models.registry import GNRProcessor


@dataclass
class GNRCollator:
    """Any `Trainer`'s `data_collator`. The rows have the columns of the Hub's `squad`."""

    processor: GNRProcessor

    def __call__(self, rows: list[Row]) -> BatchFeature:
        return self.processor(rows)
