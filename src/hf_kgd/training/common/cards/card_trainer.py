"""A model card from the run, with every model that a trainer saves or uploads."""

import logging
from collections.abc import Sized
from pathlib import Path
from typing import Any

from transformers import Trainer
from transformers.trainer_utils import HubStrategy

from ....data.atomic import atomic_path
from ....data.hub import check_upload, naming_failure
from ....presets.downloads import name_parts_by_hub_id
from .card import Result, is_ours
from .of_run import run_card, scored

logger = logging.getLogger(__name__)


class CardTrainer(Trainer):
    """`rows` is the training data as the caller gave it, and `train_dataset` what the subclass made of it."""

    def __init__(self, model: Any, args: Any, *, rows: Any = None, **kwargs: Any) -> None:
        self.card_facts: dict[str, Any] = {}  # fields of `Card`, such as `license`
        self.train_sources = {} if rows is None else {_name_of(rows) or "train_dataset": size_of(rows)}
        self.eval_names: dict[str, str] = {}  # for the card, by metric prefix
        self._results: dict[int, dict[str, Result]] = {}  # by step, then by the data's name
        self.lora_rank = getattr(getattr(model, "active_peft_config", None), "r", None)
        if self.lora_rank or args.hub_strategy == HubStrategy.EVERY_SAVE:
            # Trainer's uploads on the way lack the model's code, and a LoRA adapter would hide the merged model.
            args.hub_strategy = HubStrategy.END
        name_parts_by_hub_id(model.config)
        super().__init__(model, args, **kwargs)

    def train(self, *args: Any, **kwargs: Any) -> Any:
        self._results.clear()
        output = super().train(*args, **kwargs)
        if self.args.load_best_model_at_end and self.state.best_global_step:
            self._results = {self.state.global_step: self._results.get(self.state.best_global_step, {})}
        return output

    def forget_results(self) -> None:
        """For a change to the model outside `train`: the card must not show an earlier model's figures."""
        self._results.clear()

    def evaluate(self, eval_dataset: Any = None, ignore_keys: Any = None, metric_key_prefix: str = "eval") -> Any:
        metrics = super().evaluate(eval_dataset, ignore_keys, metric_key_prefix)
        rows = self.eval_dataset if eval_dataset is None else eval_dataset
        if not isinstance(rows, dict):  # Trainer calls this again for each of several.
            label = "" if metric_key_prefix == "eval" else metric_key_prefix.removeprefix("eval_")
            rows = self.eval_dataset[rows] if isinstance(rows, str) else rows
            name = self.eval_names.get(metric_key_prefix) or _labelled(_name_of(rows), label) or "eval_dataset"
            results = self._results.setdefault(self.state.global_step, {})
            results[name] = scored(name, rows, metrics, metric_key_prefix)
        return metrics

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        super().save_model(output_dir, _internal_call)
        if not _internal_call:
            self.write_card(Path(output_dir or self.args.output_dir))

    def create_model_card(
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
        """Write `output_dir`'s card, and keep these facts for later cards. `tasks` and `dataset_args` are unused."""
        lists = {"tags": tags, "base_models": finetuned_from, "datasets": dataset_tags or dataset}
        facts = {key: [value] if isinstance(value, str) else value for key, value in lists.items()}
        given = {"language": language, "license": license, "name": model_name, **facts}
        self.card_facts |= {key: value for key, value in given.items() if value}
        self.write_card(Path(self.args.output_dir))

    def write_card(self, folder: Path) -> None:
        if not self.is_world_process_zero():
            return
        readme = folder / "README.md"
        if readme.exists() and not is_ours(readme.read_text(encoding="utf-8", errors="replace")):
            logger.warning(f"{readme} is not a card of ours, so it is kept, and no card is written.")
            return
        results = list(self._results.get(self.state.global_step, {}).values())
        card = run_card(self, self.train_sources, results, **{"name": folder.resolve().name, **self.card_facts})
        with atomic_path(readme) as file:
            file.write_text(card.text(self.hub_model_id or folder.as_posix()), encoding="utf-8")

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        repo_id = self.args.hub_model_id or Path(self.args.output_dir).absolute().name
        check_upload(repo_id, token or self.args.hub_token)
        with naming_failure(repo_id):
            super().init_hf_repo(token, private)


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
