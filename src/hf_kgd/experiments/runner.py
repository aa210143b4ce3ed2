"""Training and scoring a table's rows, each once.

A run's folder is named after all that decides its weights. So tables share runs, and changed settings or data start
another run and lose none.
"""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from ..data.atomic import atomic_path
from ..data.rows import read_rows
from ..errors import InputError
from ..knowledge.from_tables import build_from_tables
from ..presets.loading import load
from ..training.common.recipes import Recipe
from ..training.tasks import TASKS
from .definitions import Row, Scale, Settings, find_table
from .inputs import content_of, find_type_system, fingerprint, hide_labels, path_of
from .scoring import SCORERS, Record

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_FILE_KEYS = ("train_data", "validation_data", "glove", "kb", "swap_kb", "type_system")
_OWN_KEYS = ("model_type", "data_dir", "output_dir", "resume_from_checkpoint")
_DEFAULT_SEED = 42  # Trainer's


class Experiment:
    """One table at one scale. `overrides` are recipe keys for all of its runs."""

    def __init__(self, name: str, scale: Scale, data: Path, output: Path, overrides: Settings | None = None) -> None:
        self.name, self.scale, self.overrides = name, scale, overrides or {}
        self.paper, self.table = find_table(name)
        self.data = self.paper.data[self.table.data][scale]
        self.data_folder, self.folder = data.resolve(), output.resolve() / scale
        for key, value in self.overrides.items():
            if key in _OWN_KEYS:
                raise InputError(f"reproduce sets {key} itself. Leave it out; --data and --output name the folders.")
            if key in _FILE_KEYS and isinstance(value, list):
                raise InputError(f"reproduce takes one path as --{key}. Join the files into one.")
        self._check_data()

    def complete(self, row: Row) -> None:
        """Train and score what is missing of a row."""
        for test, source in self.data.tests.items():
            file = self._scores_file(row, test)
            if file.exists():
                continue
            pipe = load(self._trained(row.run)) if row.run else None
            logger.info(f"Scoring {row.label} on {source}.")
            [located] = self._located(source)
            records = SCORERS[self.paper.model_type](pipe, located, **self.data.test_options, **row.test)
            _write_json(file, {"source": source, "options": row.test, "records": records})

    def records(self, row: Row, test: str) -> list[Record] | None:
        """A row's scores on a test set, if it has been run with today's settings and data."""
        file = self._scores_file(row, test)
        if row.is_quoted or not file.exists():
            return None
        try:
            return json.loads(file.read_bytes())["records"]
        except (ValueError, KeyError):
            raise InputError(f"{file} is damaged. Delete it, and its row is scored again.") from None

    def _settings(self, run: str) -> Settings:
        own = self.paper.runs[run].settings(self.scale)
        return {**self.paper.recipe[self.scale], **self.data.recipe, **own, **self.overrides}

    def _located(self, value: Any) -> list[str]:
        """The paths of a setting: one, or the two tables that a knowledge base is built from."""
        return [str(self.data_folder / str(name)) for name in (value.values() if isinstance(value, dict) else [value])]

    def _files(self, settings: Settings) -> dict[str, list[str]]:
        return {key: self._located(settings[key]) for key in _FILE_KEYS if settings.get(key)}

    def _check_data(self) -> None:
        runs = {row.run for row in self.table.rows.values() if row.run}
        sources = {source for run in runs for group in self._files(self._settings(run)).values() for source in group}
        sources.update(source for test in self.data.tests.values() for source in self._located(test))
        if missing := sorted({str(path) for path in map(path_of, sources) if not path.exists()}):
            raise InputError(
                f"{self.name} at the {self.scale} scale needs {', '.join(missing)}. {self.data.source} "
                "--data names the folder."
            )
        for source in sorted(source for source in sources if path_of(source).is_dir()):
            try:  # A missing split must not wait until after the training.
                next(read_rows(source, "train"))
            except InputError as error:
                raise InputError(f"{self.name} needs {source}. {error} {self.data.source}") from None

    def _run_folder(self, name: str) -> Path:
        run, settings = self.paper.runs[name], self._settings(name)
        contents = {key: [*map(content_of, sources)] for key, sources in self._files(settings).items()}
        start = run.start and self._run_folder(run.start).name
        key = fingerprint([FORMAT_VERSION, settings | contents, start, run.label_share, run.search])
        return self.folder / "runs" / f"{self.table.data}-{name}-{key}"

    def _scores_file(self, row: Row, test: str) -> Path:
        [source] = self._located(self.data.tests[test])
        key = fingerprint([FORMAT_VERSION, content_of(source), self.data.test_options, row.test])
        return (self._run_folder(row.run) if row.run else self.folder / "runs" / "untrained") / f"scores-{key}.json"

    def _trained(self, name: str) -> Path:
        """The folder of a run's model, which is trained first if it has to be."""
        folder = self._run_folder(name)
        model, done = folder / "model", folder / "trained.json"
        with _locked(folder):
            if not (done.exists() and (model / "config.json").exists()):
                _write_json(done, {"metrics": self._train(name, folder)})
            for checkpoint in model.glob("checkpoint-*"):
                shutil.rmtree(checkpoint)
        return model

    def _train(self, name: str, folder: Path) -> dict[str, float]:
        is_begun = any(folder.glob("model/checkpoint-*"))  # The trainer finds the last whole one.
        recipe = Recipe(self._write_recipe(name, folder), ["--resume_from_checkpoint"] if is_begun else [])
        recipe.places |= {key: f"--{key}" for key in self.overrides}
        others = {model.parent.name for model in folder.parent.glob("*/model")} - {folder.name}
        if folder.name.rpartition("-")[0] in {other.rpartition("-")[0] for other in others}:
            logger.info(f"An earlier run of {name} had other settings or data. It is kept, but not used.")
        logger.info(f"{'Resuming' if is_begun else 'Training'} {folder}.")
        return TASKS[self.paper.model_type].train(recipe)

    def _write_recipe(self, name: str, folder: Path) -> Path:
        """An ordinary recipe for `hf-kgd train`, and the files that it names."""
        run, settings = self.paper.runs[name], self._settings(name)
        for key, sources in self._files(settings).items():
            settings[key] = sources[0] if len(sources) == 1 else str(self._knowledge_base(*sources))
        seed, rows, types = settings.get("seed", _DEFAULT_SEED), folder / "train.jsonl.gz", folder / "types.yaml"
        if run.start:
            settings["model"] = str(self._trained(run.start))
        if run.label_share is not None:
            if not rows.exists():
                hide_labels(settings["train_data"], run.label_share, seed, rows)
            settings["train_data"] = str(rows)
        if run.search:
            if not types.exists():
                find_type_system(settings["kb"], settings["train_data"], run.search, seed, types)
            settings["type_system"] = str(types)
        recipe = {"model_type": self.paper.model_type, **settings, "output_dir": str(folder / "model")}
        with atomic_path(folder / "recipe.yaml") as file:
            file.write_text(yaml.safe_dump(recipe, sort_keys=False), encoding="utf-8")
        return folder / "recipe.yaml"

    def _knowledge_base(self, anchors: str, types: str) -> Path:
        path = self.folder / "runs" / f"{fingerprint([content_of(anchors), content_of(types)])}.kb"
        if not path.exists():
            logger.info(f"Building {path}.")
            build_from_tables(Path(anchors), Path(types), path)
        return path


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Commands that share an output folder, such as one for each GPU, wait for a run that another is training."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        yield


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with atomic_path(path) as file:
        file.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}) + "\n", encoding="utf-8")
