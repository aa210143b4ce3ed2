"""Runs with several seeds, on a table of its own and a trainer that only notes its recipes."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from hf_kgd.experiments import report, runner
from hf_kgd.experiments.definitions import Paper
from hf_kgd.experiments.runner import Experiment

PAPER = """
model_type: deeptype
unit: document
recipe: {small: {max_steps: 2}}
data:
  own: {small: {recipe: {kb: kb, train_data: rows}, tests: {Test: rows}, note: Tiny., source: Here.}}
runs:
  base: {}
  written: {max_steps: 3, seeds: 3}
  searched: {search: greedy, seeds: 3}
tables:
  own:
    title: Own
    data: own
    metrics: {accuracy: Accuracy}
    rows:
      written: {label: Written, run: written}
      searched: {label: Searched, run: searched}
      base: {label: Base, run: base}
      prior: {label: Prior, test: {method: prior}}
    differences: [[searched, written], [written, base], [written, prior]]
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A model scores its seed plus its number of steps on every document, and an untrained row scores 0."""
    lab = SimpleNamespace(trained=[], searched=[], stop_after=None)
    paper = Paper.model_validate(yaml.safe_load(PAPER))
    for name in ("kb", "rows"):
        (tmp_path / name).write_text(name)

    def train(recipe):
        if len(lab.trained) == lab.stop_after:
            raise KeyboardInterrupt
        values = {"seed": 42, **recipe.values}
        (model := Path(values["output_dir"])).mkdir()
        (model / "config.json").write_text(str(values["seed"] + values["max_steps"]))
        lab.trained.append(values | {"run": model.parent.name.split("-")[1]})
        return {}

    def search(kb, source, method, seed, output):
        lab.searched.append(seed)
        output.touch()

    def score(pipe, source, **options):
        return [{"unit": unit, "scores": {"accuracy": pipe or 0}} for unit in range(3)]

    def run(only_report=False, **arguments):
        experiment = Experiment("own", "small", tmp_path, tmp_path / "out", **arguments)
        experiment.complete_rows([] if only_report else [*experiment.table.rows.values()])
        return report.write_report(experiment).read_text()

    monkeypatch.setattr(runner, "find_table", lambda name: (paper, paper.tables[name]))
    monkeypatch.setattr(runner, "TASKS", {"deeptype": SimpleNamespace(train=train)})
    monkeypatch.setattr(runner, "SCORERS", {"deeptype": score})
    monkeypatch.setattr(runner, "find_type_system", search)
    monkeypatch.setattr(runner, "load", lambda model, device: int((model / "config.json").read_text()))
    monkeypatch.setattr(report, "plot_panels", lambda *args: args[-1].touch())
    lab.run = run
    return lab


def test_a_report_gives_the_mean_over_seeds_and_their_number(lab):
    text = lab.run()
    assert "Seeds: 3 for Written; 3 for Searched; 1 for each other trained row." in text
    assert "| Written | 46.0 [43.5, 48.5] |" in text
    assert "| Searched *minus* Written | **-1.0 [-1.0, -1.0]** |" in text
    assert "| Written *minus* Base | **+1.0 [+1.0, +1.0]** |" in text
    assert "| Written *minus* Prior | **+46.0 [+43.5, +48.5]** |" in text


def test_seeds_take_turns_and_share_the_search(lab):
    lab.run()
    expected = [(run, seed) for seed in (42, 43, 44) for run in ("written", "searched")]
    assert [(found["run"], found["seed"]) for found in lab.trained] == [*expected[:2], ("base", 42), *expected[2:]]
    assert len({found["type_system"] for found in lab.trained if found["run"] == "searched"}) == 1
    assert lab.searched == [42]


def test_a_stopped_command_leaves_a_whole_table_and_goes_on(lab):
    lab.stop_after = 4
    with pytest.raises(KeyboardInterrupt):
        lab.run()
    text = lab.run(only_report=True)
    assert "not run" not in text
    assert "Seeds: 2 of 3 for Written; 1 of 3 for Searched;" in text
    lab.stop_after = None
    assert "3 for Searched" in lab.run()
    assert len(lab.trained) == 7


def test_the_first_seed_is_the_run_of_one_seed(lab):
    assert "Seeds: 1 for each trained row." in lab.run(seeds=1)
    assert len(lab.trained) == 3
    assert "2 for Base." in lab.run(seeds=2)
    assert [found["seed"] for found in lab.trained[3:]] == [43] * 3


def test_another_first_seed_has_its_own_search(lab):
    lab.run(seeds=2)
    lab.run(seeds=2, overrides={"seed": 43})
    assert lab.searched == [42, 43]
    assert [found["seed"] for found in lab.trained if found["run"] == "searched"] == [42, 43, 43, 44]
    assert [found["seed"] for found in lab.trained if found["run"] == "written"] == [42, 43, 44]


def test_a_runs_cpu_minutes_are_its_own(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_cpu_minutes", lambda: 5.0 * len(lab.trained))
    lab.run(seeds=1)
    assert [json.loads(file.read_text())["cpu_minutes"] for file in tmp_path.rglob("trained.json")] == [5, 5, 5]
