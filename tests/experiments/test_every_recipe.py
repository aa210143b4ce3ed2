"""Every row of every table, and every file in recipes/, for two steps on a tiny model."""

import json
import math
from pathlib import Path

import pytest
import tiny_gnr

import hf_kgd
from hf_kgd.experiments.bootstrap import estimate
from hf_kgd.experiments.definitions import all_tables
from hf_kgd.experiments.report import write_report
from hf_kgd.experiments.runner import Experiment
from hf_kgd.training.common.recipes import Recipe
from hf_kgd.training.tasks import TASKS

ROOT = Path(__file__).parents[2]
PAPERS = {paper.model_type: paper for paper in all_tables().values()}
TRAINING_FILES = {"skt": "dialogue/wow-train.jsonl.gz", "gnr": "qa/squad-train.json.gz"}
TRAINING_FILES |= {"deeptype": "linking/wiki-train.jsonl.gz"}


@pytest.fixture(scope="module")
def make_experiment(tiny_data, two_steps, tmp_path_factory):
    output = tmp_path_factory.mktemp("reproduce")

    def make(name, scale):
        model_type = all_tables()[name].model_type
        tiny = dict(two_steps[model_type])
        if model_type == "gnr":
            tiny |= {"num_swaps": 2, "embeddings": two_steps["deeptype"]["encoder"] if scale == "small" else None}
        if model_type == "deeptype":
            tiny |= {"num_crops": 8} if scale == "small" else {"encoder": None}
        return Experiment(name, scale, tiny_data, output, tiny)

    return make


@pytest.mark.parametrize("scale", ["small", "paper"])
@pytest.mark.parametrize("name", all_tables())
def test_every_row_runs_and_gives_the_papers_metrics(make_experiment, name, scale):
    experiment = make_experiment(name, scale)
    for row in (row for row in experiment.table.rows.values() if not row.is_quoted):
        experiment.complete(row)
        for test in experiment.data.tests:
            records = experiment.records(row, test)
            found = [estimate(records, metric) for metric in experiment.table.metrics]
            assert any(found)
            assert all(math.isfinite(number) for interval in found for number in interval or ())
            published = row.published(test) or [None] * len(found)
            # No tiny dialogue of the small scale has a fifth turn.
            assert all(ours for ours, theirs in zip(found[:4], published, strict=False) if theirs is not None)
    assert "not run" not in write_report(experiment).read_text()


@pytest.mark.parametrize("scale", ["small", "paper"])
@pytest.mark.parametrize("model_type", PAPERS)
def test_no_two_runs_are_the_same(model_type, scale):
    paper = PAPERS[model_type]
    runs = [(paper.recipe[scale] | run.settings(scale), run.label_share, run.search) for run in paper.runs.values()]
    assert all(runs.count(run) == 1 for run in runs)


@pytest.mark.parametrize(
    ("run", "encoder", "selector", "copies", "reads_labels"),
    [
        ("memnet", "transformer", "memnet", False, True),
        ("postks", "transformer", "postks", False, False),
        ("bert", "pretrained", "memnet", False, True),
        ("postks-labels", "transformer", "postks", False, True),
        ("bert-postks", "pretrained", "postks", False, True),
        ("bert-postks-copy", "pretrained", "postks", True, True),
        ("skt", "pretrained", "sequential", True, True),
        ("no-labels", "pretrained", "sequential", True, False),
    ],
)
def test_a_baseline_has_the_parts_that_the_paper_gives_it(run, encoder, selector, copies, reads_labels):
    paper = PAPERS["skt"]
    ours = hf_kgd.SKTConfig().to_dict() | paper.recipe["paper"] | paper.runs[run].settings("paper")
    assert (ours["encoder_type"], ours["selector"], ours["copy_mechanism"]) == (encoder, selector, copies)
    assert ours["learning_rate"] == (2e-5 if encoder == "pretrained" else 1e-4)
    assert bool(ours["knowledge_loss_weight"]) == reads_labels
    assert reads_labels or not any(ours[key] for key in ("prior_loss_weight", "teacher_forcing", "train_pool_size"))


@pytest.mark.parametrize("name", all_tables())
def test_a_table_names_only_what_its_paper_has(name):
    paper = all_tables()[name]
    table = paper.tables[name]
    assert {row for pair in table.differences for row in pair} <= set(table.rows)
    for row in table.rows.values():
        assert row.run in {None, *paper.runs}
        assert set(row.paper) <= {"any", *paper.data[table.data]["paper"].tests}
        assert all(len(figures) == len(table.metrics) for figures in row.paper.values())


@pytest.mark.parametrize("model_type", PAPERS)
def test_the_papers_scale_has_the_settings_of_the_papers_recipe(model_type):
    config = {"skt": hf_kgd.SKTConfig, "gnr": hf_kgd.GNRConfig, "deeptype": hf_kgd.DeepTypeConfig}[model_type]()
    recipe = Recipe(ROOT / f"recipes/{model_type}-paper.yaml").values
    ours = {**config.to_dict(), **PAPERS[model_type].recipe["paper"]}
    shared = ours.keys() & recipe.keys() - {"type_system"}
    assert "learning_rate" in shared
    assert {key: ours[key] for key in shared} == {key: recipe[key] for key in shared}


def train(path, flags):
    recipe = Recipe(path, [f"--{key}={json.dumps(value)}" for key, value in flags.items()])
    return TASKS[recipe.values["model_type"]].train(recipe)


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/*.yaml")), ids=lambda path: path.name)
def test_every_recipe_file_trains(path, request, tiny_data, two_steps, skt_parts, gnr_parts, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    values = Recipe(path).values
    model_type = values["model_type"]
    tiny = {key: value for key, value in two_steps[model_type].items() if key != "encoder"}
    parts = {"skt": skt_parts, "gnr": dict(zip(("encoder", "reranker"), gnr_parts, strict=True))}
    parts = parts.get(model_type, two_steps[model_type])
    tiny |= {role: parts[role] for role in ("encoder", "reranker", "generator") if values.get(role)}
    tiny |= {key: 8 for key in ("num_crops", "question_dialogues") if key in values}
    tiny |= {"subject_changes": 0} if "subject_changes" in values else {}  # The tiny rows have no topics.
    tiny |= {"num_swaps": 2, "swap_kb": str(tiny_data / "wikipedia.kb")} if values.get("num_swaps") else {}
    tiny |= {"data_dir": str(tiny_data), "output_dir": str(tmp_path / "run"), "preset_weights": None}
    tiny["train_data"] = values.get("train_data") or TRAINING_FILES[model_type]
    if model_type == "deeptype":
        tiny["kb"] = "wikipedia.kb"
    if values.get("model") and model_type == "skt":
        tiny["model"] = str(request.getfixturevalue("skt_checkpoint"))
    elif values.get("model") and model_type == "gnr":
        pipe = tiny_gnr.make_pipeline("transformer", gnr_parts)
        for part in pipe.model, pipe.processor:
            part.save_pretrained(tmp_path / "start")
        tiny["model"] = str(tmp_path / "start")
    elif values.get("model"):
        train(ROOT / "recipes/linker.yaml", tiny | {"encoder": parts["encoder"], "output_dir": str(tmp_path / "start")})
        tiny["model"] = str(tmp_path / "start")

    metrics = train(path, tiny)
    assert metrics["decline_texts"] if values.get("decline_only") else math.isfinite(metrics["train_loss"])
    assert hf_kgd.load(tmp_path / "run").model.config.model_type == model_type
