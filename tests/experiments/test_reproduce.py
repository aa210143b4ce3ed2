"""`hf-kgd reproduce`, as a user runs it."""

import json
import shutil

import pytest
import torch
from built_data import build
from safetensors.torch import load_file
from tiny_data_folder import write_rows
from tiny_skt import random_rows

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.data.rows import read_rows
from hf_kgd.experiments import report
from hf_kgd.experiments.bootstrap import estimate
from hf_kgd.experiments.inputs import hide_labels
from hf_kgd.experiments.scoring import score_dialogues
from hf_kgd.training.tasks import TASKS


@pytest.fixture
def data(tiny_data, tmp_path):
    shutil.copytree(tiny_data / "dialogue", tmp_path / "data/dialogue")
    return tmp_path / "data"


@pytest.fixture
def reproduce(data, two_steps, tmp_path, capsys):
    def run(*arguments, code=0):
        flags = [f"--{key}={value}" for key, value in two_steps["skt"].items()] + ["--seeds=1"]
        assert main(["reproduce", "--data", str(data), "--output", str(tmp_path / "out"), *flags, *arguments]) == code
        return capsys.readouterr()

    return run


def test_a_report_has_the_papers_figures_its_warning_and_a_plot(reproduce, tmp_path):
    printed = reproduce("SKT-2", "--rows", "skt", "bert-postks-copy").out
    assert printed == (tmp_path / "out/small/skt-2.md").read_text()
    assert "rebuilt" in printed
    assert "not comparable with the paper's" in printed
    [line] = [line for line in printed.splitlines() if line.startswith("| SKT |")]
    assert line.split(" | ")[2::2] == ["81.4", "16.1", "4.2", "18.3 |"]
    assert "| PostKS (not run) |" in printed
    assert "| SKT *minus* E2E BERT + PostKS + copy |" in printed
    assert (tmp_path / "out/small/skt-2.png").read_bytes().startswith(b"\x89PNG")


def test_the_plot_carries_the_warning_and_the_changed_settings(reproduce, monkeypatch):
    notes = []
    monkeypatch.setattr(report, "plot_panels", lambda *args: (notes.append(args[-2]), args[-1].touch()))
    reproduce("skt-6", "--rows")
    assert "not comparable with the paper's." in notes[0]
    assert "Changed settings: `max_steps: 2`" in notes[0]


def test_a_run_is_trained_once_until_its_settings_or_data_change(reproduce, data, tmp_path):
    assert "Training" in reproduce("skt-1", "--rows", "skt").err
    assert "Training" not in reproduce("skt-7", "--rows", "skt").err
    moved = data.rename(tmp_path / "moved")
    assert "Scoring" not in reproduce("skt-1", "--rows", "skt", "--data", str(moved)).err
    moved.rename(data)
    assert "had other settings" in reproduce("skt-1", "--rows", "skt", "--seed", "1").err
    write_rows(data / "dialogue/wow-train.jsonl.gz", random_rows(3, seed=9))
    assert "| SKT (not run) |" in reproduce("skt-1", "--rows").out


def test_a_model_that_was_deleted_is_trained_again_when_a_row_needs_it(reproduce, tmp_path):
    reproduce("skt-1", "--rows", "skt")
    shutil.rmtree(*tmp_path.glob("out/small/runs/wow-skt-*/model"))
    assert "Training" not in reproduce("skt-1", "--rows", "skt").err
    assert "Training" in reproduce("skt-2", "--rows", "skt").err


def test_rows_share_a_decoder_that_also_read_the_extra_dialogues(reproduce, tmp_path):
    assert reproduce("skt-2", "--rows", "skt", "bert-postks-copy").err.count("Training /") == 3
    [shared] = tmp_path.glob("out/small/runs/wow-copy-decoder-*")
    assert "wow-extra" in (shared / "recipe.yaml").read_text()
    decoder = load_file(shared / "model/model.safetensors")["decoder.output.weight"]
    for run in ("skt", "bert-postks-copy"):
        [folder] = tmp_path.glob(f"out/small/runs/wow-{run}-*")
        assert "wow-extra" not in (folder / "recipe.yaml").read_text()
        assert load_file(folder / "model/model.safetensors")["decoder.output.weight"].equal(decoder)


def test_a_decoder_with_other_settings_is_refused(reproduce, tmp_path, capsys):
    reproduce("skt-2", "--rows", "skt")
    [recipe] = tmp_path.glob("out/small/runs/wow-skt-*/recipe.yaml")
    for key, value in {"decoder_ffn_size": "7", "decoder_heads": "1", "titles": "false"}.items():
        assert main(["train", str(recipe), f"--{key}", value, "--output_dir", str(tmp_path / "other")]) != 0
        assert f"was trained with `{key}: " in capsys.readouterr().err


def test_a_killed_row_goes_on_from_its_last_whole_checkpoint(reproduce, tmp_path, monkeypatch):
    arguments = ["skt-1", "--rows", "bert", "--max_steps", "4", "--save_strategy", "steps", "--save_steps", "2"]
    reproduce(*arguments, "--output", str(tmp_path / "whole"))
    step = hf_kgd.SKTTrainer.training_step

    def dying(trainer, *args, **kwargs):
        if trainer.state.global_step == 3:
            raise KeyboardInterrupt
        return step(trainer, *args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(hf_kgd.SKTTrainer, "training_step", dying)
        reproduce(*arguments, code=130)
    [model] = tmp_path.glob("out/small/runs/*/model")
    cut = shutil.copytree(model / "checkpoint-2", model / "checkpoint-3")
    (cut / "trainer_state.json").write_text('{"global_step": 3}')
    (cut / "model.safetensors").write_bytes(b"")
    assert json.loads((model.parent / "stopped.json").read_text())["cpu_minutes"] > 0
    (model.parent / "stopped.json").write_text('{"cpu_minutes": 100}')
    said = reproduce(*arguments).err
    assert json.loads((model.parent / "trained.json").read_text())["cpu_minutes"] > 100
    assert "Resuming" in said
    assert "checkpoint-3 is only half written" in said
    [whole] = tmp_path.glob("whole/small/runs/*/model/model.safetensors")
    torch.testing.assert_close(load_file(model / "model.safetensors"), load_file(whole))
    assert not list(model.glob("checkpoint-*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["skt-4"], "Choose from skt-1, skt-2"),
        (["skt-1", "--rows", "human"], "has no row human"),
        (["skt-2", "--scale", "paper"], "hf-kgd data build wow"),
        (["gnr-swaps"], "squad-train.json.gz"),
        (["skt-2", "--seeds", "0"], "at least 1"),
        (["skt-2", "--seed", "1", "2"], "give --seeds N"),
        (["skt-2", "--output_dir", "x"], "--output name"),
        (["skt-2", "--train_data", "a.jsonl", "b.jsonl"], "one path as --train_data"),
    ],
)
def test_a_mistake_is_named_before_any_training(reproduce, tmp_path, arguments, message):
    assert message in reproduce(*arguments, code=1).err
    assert not (tmp_path / "out").exists()


def test_a_missing_split_is_named_before_any_training(reproduce, data, tiny_data, tmp_path):
    source = shutil.copytree(tiny_data / "official/holle", tmp_path / "holle", ignore=shutil.ignore_patterns("multi*"))
    assert build("holle", source, data / "holle") == 0
    assert "test_multi_reference" in reproduce("skt-3", "--scale", "paper", code=1).err
    assert not (tmp_path / "out").exists()


def test_without_a_table_the_rows_are_listed(capsys):
    assert main(["reproduce"]) == 0
    assert "human greedy beam cem ga" in capsys.readouterr().out


def test_the_scores_are_those_of_evaluate(skt_checkpoint, tmp_path):
    rows = random_rows(6)
    rows[0]["turns"][0]["references"] = ["the red fox", "an old owl"]
    write_rows(source := tmp_path / "rows.jsonl", rows)
    pipe = hf_kgd.load(skt_checkpoint)
    metrics, records = TASKS["skt"].evaluate(pipe, str(source), None)[0], score_dialogues(pipe, str(source))
    for name in ("accuracy", "accuracy_turn_2", "perplexity", "unigram_f1", "bigram_f1"):
        assert estimate(records, name).value == pytest.approx(metrics[name])
    chosen = score_dialogues(pipe, str(source), "select")
    assert [record["index"] for record in chosen] == [record["index"] for record in records]


def test_a_larger_share_keeps_the_labels_of_a_smaller(tmp_path):
    turn = {"user": "a", "response": "b", "knowledge": ["c"], "labels": [0]}
    write_rows(tmp_path / "rows.jsonl", [{"topic": "d", "turns": [turn] * 4}] * 200)
    kept = {}
    for share in (0.125, 0.5):
        hide_labels(str(tmp_path / "rows.jsonl"), share, 0, tmp_path / "fewer.jsonl.gz")
        turns = [turn for _, row in read_rows(tmp_path / "fewer.jsonl.gz") for turn in row["turns"]]
        assert {json.dumps({**found, "labels": [0]}) for found in turns} == {json.dumps(turn)}
        kept[share] = {number for number, found in enumerate(turns) if found["labels"]}
        assert len(kept[share]) / 800 == pytest.approx(share, abs=0.04)
    assert kept[0.125] < kept[0.5]
    assert {row["topic"] for _, row in read_rows(tmp_path / "fewer.jsonl.gz")} == {"d"}


def test_the_device_reaches_training_and_scoring_and_is_no_part_of_a_runs_name(reproduce, tmp_path, monkeypatch):
    devices, train = [], TASKS["skt"].train
    watched = TASKS["skt"]._replace(train=lambda recipe: devices.append(recipe.values["device"]) or train(recipe))
    monkeypatch.setitem(TASKS, "skt", watched)
    monkeypatch.setattr(
        "hf_kgd.experiments.runner.load", lambda model, device: devices.append(device) or hf_kgd.load(model)
    )
    first = reproduce("skt-2", "--rows", "skt", "--device", "cpu").out
    assert reproduce("skt-2", "--rows", "skt").out == first
    assert devices == ["cpu"] * 3  # the decoder, the selector and the scoring
