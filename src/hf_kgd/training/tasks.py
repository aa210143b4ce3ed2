"""What `hf-kgd train` and `hf-kgd evaluate` do for each model type."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .common.recipes import Recipe
from .deeptype import task as deeptype_task
from .gnr import task as gnr_task
from .skt import task as skt_task


class Task(NamedTuple):
    train: Callable[[Recipe], dict[str, float]]
    # (pipeline, data source, limit) to the metrics and one JSON object per prediction
    evaluate: Callable[[Any, str, int | None], tuple[dict[str, float], list[dict[str, Any]]]]


TASKS = {
    "skt": Task(skt_task.train, skt_task.evaluate),
    "gnr": Task(gnr_task.train, gnr_task.evaluate),
    "deeptype": Task(deeptype_task.train, deeptype_task.evaluate),
}
