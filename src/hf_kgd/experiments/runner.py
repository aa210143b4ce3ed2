"""Training and scoring a table's rows, each once.

A run's folder is named after all that decides its weights. So tables share runs, and changed settings or data start
another run and lose none. A run with several seeds has a folder for each, and `repeat` counts them from 0.
"""

import json
import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock

from ..data.atomic import atomic_path
from ..data.rows import read_rows
from ..errors import InputError
from ..knowledge.from_tables import build_from_tables
from ..models.skt.shared_states import SharedStates
from ..presets.devices import check_device
from ..presets.loading import load
from ..training.common.recipes import Recipe
from ..training.tasks import TASKS
from .definitions import Row, Scale, Settings, find_table
from .inputs import FINGERPRINT_LENGTH, content_of, find_type_system, fingerprint, hide_labels, path_of
from .scoring import SCORERS, Record

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_FILE_KEYS = ("train_data", "validation_data", "glove", "kb", "swap_kb", "type_system")
_OWN_KEYS = ("model_type", "data_dir", "output_dir", "resume_from_checkpoint", "decoder_from")
_DEFAULT_SEED = 42  # Trainer's
_STOPPED = "stopped.json"


class Experiment:
    """One table at one scale. `overrides` are recipe keys for all of its runs, and `seeds` their number of seeds."""

    def __init__(
        self,
        name: str,
        scale: Scale,
        data: Path,
        output: Path,
        overrides: Settings | None = None,
        seeds: int | None = None,
        device: str | None = None,
    ) -> None:
        check_device(device)
        self.device = device  # It is no part of a run's name, so a table can be finished on another machine.
        self.name, self.scale, self.overrides, self.seeds = name, scale, overrides or {}, seeds
        self.paper, self.table = find_table(name)
        self.data = self.paper.data[self.table.data][scale]
        self.data_folder, self.folder = data.resolve(), output.resolve() / scale
        for key, value in self.overrides.items():
            if key in _OWN_KEYS:
                raise InputError(f"reproduce sets {key} itself. Leave it out; --data and --output name the folders.")
            if key in _FILE_KEYS and isinstance(value, list):
                raise InputError(f"reproduce takes one path as --{key}. Join the files into one.")
        if not isinstance(seed := self.overrides.get("seed", _DEFAULT_SEED), int):
            raise InputError(f"--seed takes one whole number, not {seed}. For several seeds, give --seeds N.")
        if seeds is not None and seeds < 1:
            raise InputError(f"--seeds must be at least 1, not {seeds}. --seed names the first of them.")
        self._check_data({row.run for row in self.table.rows.values() if row.run})

    def seed_count(self, row: Row) -> int:
        return self._seed_count(row.run) if row.run else 1

    def complete_rows(self, rows: Sequence[Row]) -> None:
        """Every row gets its first seed before any gets a second, so that a stopped command leaves a whole table."""
        self._check_data({shared[0] for row in rows if row.run and (shared := self._shared_decoder(row.run))})
        with SharedStates().in_use():
            for repeat, row in product(range(max(map(self.seed_count, rows), default=0)), rows):
                if repeat < self.seed_count(row):
                    self.complete(row, repeat)

    def complete(self, row: Row, repeat: int = 0) -> None:
        """Train and score what is missing of one seed of a row."""
        for test, source in self.data.tests.items():
            file = self._scores_file(row, test, repeat)
            if file.exists():
                continue
            pipe = load(self._trained(row.run, repeat), device=self.device) if row.run else None
            logger.info(f"Scoring {row.label} on {source}.")
            [located], began = self._located(source), _cpu_minutes()
            records = SCORERS[self.paper.model_type](pipe, located, **self.data.test_options, **row.test)
            minutes = round(_cpu_minutes() - began, 3)
            _write_json(file, {"source": source, "options": row.test, "cpu_minutes": minutes, "records": records})

    def records(self, row: Row, test: str, repeat: int = 0) -> list[Record] | None:
        """A row's scores on a test set, if it has been run with today's settings and data."""
        file = self._scores_file(row, test, repeat)
        return None if row.is_quoted or not file.exists() else _read_scores(file)["records"]

    def earlier_records(self, row: Row, test: str) -> dict[str, list[Record]]:
        """By the name of its folder, a row's scores from each run that was stored, whatever its settings or data."""
        files = sorted(self.folder.glob(f"runs/{self.table.data}-{row.run}-{'?' * FINGERPRINT_LENGTH}/scores-*.json"))
        stored = ((file.parent.name, _read_scores(file)) for file in files)
        wanted = self.data.tests[test], row.test
        return {name: found["records"] for name, found in stored if (found["source"], found["options"]) == wanted}

    def finished_seeds(self, row: Row, test: str) -> dict[int, list[Record]]:
        """The records of each `repeat` that has them."""
        return {repeat: found for repeat in range(self.seed_count(row)) if (found := self.records(row, test, repeat))}

    def _seed_count(self, run: str) -> int:
        return self.seeds or self.paper.runs[run].seeds

    def _shared_decoder(self, run: str, repeat: int = 0) -> tuple[str, int] | None:
        """The run whose decoder this one takes, and which of its seeds."""
        name = self._settings(run).get("decoder_from")
        return (name, repeat % self._seed_count(name)) if name else None

    def _settings(self, run: str, repeat: int = 0) -> Settings:
        own = self.paper.runs[run].settings(self.scale) | self.data.runs.get(run, {})
        settings = {**self.paper.recipe[self.scale], **self.data.recipe, **own, **self.overrides}
        return settings | {"seed": _seed(settings) + repeat} if repeat else settings

    def _located(self, value: Any) -> list[str]:
        """The paths of a setting: one, a list, or the two tables that a knowledge base is built from."""
        names = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        return [str(self.data_folder / str(name)) for name in names]

    def _files(self, settings: Settings) -> dict[str, list[str]]:
        return {key: self._located(settings[key]) for key in _FILE_KEYS if settings.get(key)}

    def _check_data(self, runs: set[str]) -> None:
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

    def _run_folder(self, name: str, repeat: int = 0) -> Path:
        run, settings = self.paper.runs[name], self._settings(name, repeat)
        contents = {key: [*map(content_of, sources)] for key, sources in self._files(settings).items()}
        search = self._run_folder(name).name if run.search and repeat else run.search
        decoder = self._run_folder(*shared).name if (shared := self._shared_decoder(name, repeat)) else None
        key = fingerprint([FORMAT_VERSION, settings | contents, decoder, run.label_share, search])
        return self.folder / "runs" / f"{self.table.data}-{name}-{key}"

    def _scores_file(self, row: Row, test: str, repeat: int) -> Path:
        [source] = self._located(self.data.tests[test])
        key = fingerprint([FORMAT_VERSION, content_of(source), self.data.test_options, row.test])
        folder = self._run_folder(row.run, repeat) if row.run else self.folder / "runs" / "untrained"
        return folder / f"scores-{key}.json"

    def _trained(self, name: str, repeat: int) -> Path:
        """The folder of a run's model, which is trained first if it has to be."""
        folder = self._run_folder(name, repeat)
        model, done = folder / "model", folder / "trained.json"
        with _locked(folder):
            if not (done.exists() and (model / "config.json").exists()):
                _write_json(done, self._train(name, repeat, folder))
                (folder / _STOPPED).unlink(missing_ok=True)
            for checkpoint in model.glob("checkpoint-*"):
                shutil.rmtree(checkpoint)
        return model

    def _train(self, name: str, repeat: int, folder: Path) -> dict[str, Any]:
        """The metrics, and the CPU minutes of this run with its stopped attempts."""
        if shared := self._shared_decoder(name, repeat):
            self._trained(*shared)
        is_begun = any(folder.glob("model/checkpoint-*"))  # The trainer finds the last whole one.
        began = _cpu_minutes() - (_stopped_minutes(folder) if is_begun else 0)
        path = self._write_recipe(name, repeat, folder)
        flags = ["--resume_from_checkpoint"] if is_begun else []
        recipe = Recipe(path, [*flags, f"--device={self.device}"] if self.device else flags)
        recipe.places |= {key: f"--{key}" for key in self.overrides}
        others = {model.parent.name for model in folder.parent.glob("*/model")} - {folder.name}
        if not repeat and folder.name.rpartition("-")[0] in {other.rpartition("-")[0] for other in others}:
            logger.info(f"An earlier run of {name} had other settings or data. It is kept, but not used.")
        logger.info(f"{'Resuming' if is_begun else 'Training'} {folder}.")
        try:
            metrics = TASKS[self.paper.model_type].train(recipe)
        except BaseException:
            _write_json(folder / _STOPPED, {"cpu_minutes": _cpu_minutes() - began})
            raise
        minutes = _cpu_minutes() - began
        logger.info(f"{name} took {minutes:.1f} CPU minutes.")
        return {"cpu_minutes": round(minutes, 3), "metrics": metrics}

    def _write_recipe(self, name: str, repeat: int, folder: Path) -> Path:
        """An ordinary recipe for `hf-kgd train`, and the files that it names."""
        run, settings = self.paper.runs[name], self._settings(name, repeat)
        for key, sources in self._files(settings).items():
            if isinstance(settings[key], dict):
                settings[key] = str(self._knowledge_base(*sources))
            else:
                settings[key] = sources if isinstance(settings[key], list) else sources[0]
        if shared := self._shared_decoder(name, repeat):
            settings["decoder_from"] = str(self._run_folder(*shared) / "model")
        rows = folder / "train.jsonl.gz"
        if run.label_share is not None:
            if not rows.exists():
                hide_labels(settings["train_data"], run.label_share, _seed(settings), rows)
            settings["train_data"] = str(rows)
        if run.search:
            types, seed = self._run_folder(name) / "types.yaml", _seed(self._settings(name))  # The first seed's.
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


def _seed(settings: Settings) -> int:
    return settings.get("seed", _DEFAULT_SEED)


def _cpu_minutes() -> float:
    """Of all threads, and of the processes that have ended, such as a data loader's."""
    times = os.times()
    return (times.user + times.system + times.children_user + times.children_system) / 60


def _stopped_minutes(folder: Path) -> float:
    try:
        return json.loads((folder / _STOPPED).read_bytes())["cpu_minutes"]
    except (FileNotFoundError, ValueError, KeyError):  # A process that is killed outright leaves none.
        return 0.0


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Commands that share an output folder, such as one for each GPU, wait for a run that another is training."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        yield


def _read_scores(file: Path) -> dict[str, Any]:
    try:
        stored = json.loads(file.read_bytes())
        return {key: stored[key] for key in ("source", "options", "records")}
    except (ValueError, KeyError):
        raise InputError(f"{file} is damaged. Delete it, and its row is scored again.") from None


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with atomic_path(path) as file:
        file.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}) + "\n", encoding="utf-8")
