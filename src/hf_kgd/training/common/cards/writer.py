"""A model card from the run, with every model that a trainer saves or uploads."""

import logging
from collections.abc import Mapping, Sized
from pathlib import Path
from typing import Any

from transformers import Trainer, TrainerCallback

from ....data.atomic import atomic_path
from .card import Result, is_ours
from .of_run import run_card, scored

logger = logging.getLogger(__name__)


class CardWriter(TrainerCallback):
    """Follows a run, so that a card shows the figures of the weights beside it, and no earlier ones."""

    def __init__(self, train_rows: Any) -> None:
        self.facts: dict[str, Any] = {}  # fields of `Card`, such as `license`
        self.train_sources = (
            {} if train_rows is None else {_name_of(train_rows) or "train_dataset": size_of(train_rows)}
        )
        self.eval_names: dict[str, str] = {}  # by metric prefix
        self.results: dict[int, dict[str, Result]] = {}  # by step, then by the data's name

    def on_train_begin(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        self.results.clear()

    def on_train_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if args.load_best_model_at_end and state.best_global_step:
            self.results = {state.global_step: self.results.get(state.best_global_step, {})}

    def record(self, rows: Any, metrics: Mapping[str, float], prefix: str, step: int) -> None:
        label = "" if prefix == "eval" else prefix.removeprefix("eval_")
        name = self.eval_names.get(prefix) or _labelled(_name_of(rows), label) or "eval_dataset"
        self.results.setdefault(step, {})[name] = scored(name, rows, metrics, prefix)

    def add_facts(
        self,
        language: str | None = None,
        license: str | None = None,
        tags: str | list[str] | None = None,
        model_name: str | None = None,
        finetuned_from: str | None = None,
        tasks: str | list[str] | None = None,
        dataset_tags: str | list[str] | None = None,
        dataset: str | list[str] | None = None,
        dataset_args: str | list[str] | None = None,
    ) -> None:
        """The arguments of `Trainer.create_model_card`. `tasks` and `dataset_args` are unused."""
        lists = {"tags": tags, "base_models": finetuned_from, "datasets": dataset_tags or dataset}
        facts = {key: [value] if isinstance(value, str) else value for key, value in lists.items()}
        given = {"language": language, "license": license, "name": model_name, **facts}
        self.facts |= {key: value for key, value in given.items() if value}

    def write(self, trainer: Trainer, folder: Path) -> None:
        if not trainer.is_world_process_zero():
            return
        readme = folder / "README.md"
        if readme.exists() and not is_ours(readme.read_text(encoding="utf-8", errors="replace")):
            logger.warning(f"{readme} is not a card of ours, so it is kept, and no card is written.")
            return
        results = list(self.results.get(trainer.state.global_step, {}).values())
        card = run_card(trainer, self.train_sources, results, **{"name": folder.resolve().name, **self.facts})
        with atomic_path(readme) as file:
            file.write_text(card.text(trainer.hub_model_id or folder.as_posix()), encoding="utf-8")


def _name_of(rows: Any) -> str:
    """A `datasets` data set knows its name and split, though for a file the name is only its format's."""
    name = getattr(getattr(rows, "info", None), "dataset_name", None)
    if name in (None, "json", "parquet", "csv", "generator"):
        return ""
    return f"{name}:{rows.split}" if rows.split else name


def _labelled(name: str, label: str) -> str:
    """The caller's label tells two parts of one split apart."""
    return f"{name} ({label})" if name and label and not name.endswith(f":{label}") else name or label


def size_of(rows: Any) -> int | None:
    return len(rows) if isinstance(rows, Sized) else None
