import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from tiny_skt import build, random_rows, unanswered, write_rows

import hf_kgd
from hf_kgd.cli.train import find_recipe
from hf_kgd.presets.weights import with_trained_weights


@pytest.fixture
def recipe(skt_parts, tmp_path):
    write_rows(tmp_path / "rows.jsonl", random_rows(4))
    settings = {"encoder": skt_parts["encoder"], "decoder_layers": 1, "max_steps": 50, "use_cpu": True}
    files = {"data_dir": str(tmp_path), "train_data": "rows.jsonl", "output_dir": str(tmp_path / "run")}
    (tmp_path / "recipe.yaml").write_text(f"learning_rate: 1e-2\nsave_strategy: no\n{yaml.dump(settings | files)}")
    return tmp_path / "recipe.yaml"


def test_help_does_not_import_torch():
    code = "import sys; sys.modules['torch'] = None; from hf_kgd.cli import main; main(['train', '--help'])"
    assert "usage: hf-kgd train" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout


@pytest.mark.parametrize("name", ["skt_paper", "recipes/skt-paper.yaml", "."])
def test_a_recipe_that_does_not_exist_gets_the_names_of_those_that_do(hf_kgd_command, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, _, err = hf_kgd_command("train", name)
    assert (code, err.count("\n")) == (1, 1)
    assert err.startswith(f"hf-kgd: {name}: there is no such file or recipe.")
    assert "(deeptype-paper, gnr-paper, skt-paper)" in err and "(dialogue, linker, qa)" in err


@pytest.mark.parametrize("name", ["skt-paper", "gnr-paper", "deeptype-paper"])
def test_a_papers_recipe_is_found_by_its_name_and_by_its_path_in_a_checkout(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("seed: 1")
    assert find_recipe(name).read_text() == (Path(__file__).parents[2] / f"recipes/{name}.yaml").read_text()
    assert find_recipe(f"./{name}").read_text() == "seed: 1"


def test_train_evaluate_and_export(hf_kgd_command, recipe, tmp_path):
    flags = ["--max-steps", "2", "--validation_data=rows.jsonl", "--decoder_heads", "4", "--logging_steps", "1"]
    code, out, err = hf_kgd_command("train", recipe, *flags, "--json")
    trained = json.loads(out)
    assert (code, trained["epoch"]) == (0, 2)
    assert "loss" in err

    assert hf_kgd_command("export", tmp_path / "run", tmp_path / "copy")[:2] == (0, "")
    assert hf_kgd.load(tmp_path / "copy").model.config.decoder_heads == 4
    flags = ["--json", "--predictions", tmp_path / "out.jsonl"]
    scores = json.loads(hf_kgd_command("evaluate", tmp_path / "copy", tmp_path / "rows.jsonl", *flags)[1])
    assert scores == pytest.approx({name: trained[f"eval_{name}"] for name in scores})
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == scores["turns"] == 11
    limited = hf_kgd_command("evaluate", tmp_path / "copy", tmp_path / "rows.jsonl", "--limit", "1", "--json")
    assert json.loads(limited[1])["turns"] == 2

    code, _, err = hf_kgd_command("export", tmp_path / "run", tmp_path / "copy")
    assert (code, "already exists" in err) == (1, True)


def test_a_run_resumes_and_picks_its_best_by_the_first_validation_set(hf_kgd_command, recipe, tmp_path):
    write_rows(tmp_path / "other.jsonl", random_rows(1))
    flags = ["--validation_data", "rows.jsonl", "other.jsonl", "--load_best_model_at_end", "--predict_with_generate=no"]
    flags += ["--eval_strategy", "epoch", "--save_strategy", "epoch"]
    assert hf_kgd_command("train", recipe, *flags, "--max_steps", "1")[0] == 0
    assert hf_kgd_command("train", recipe, *flags, "--max_steps", "2", "--resume_from_checkpoint", "true")[0] == 0
    state = json.loads((tmp_path / "run/checkpoint-2/trainer_state.json").read_text())
    losses = [entry["eval_rows_loss"] for entry in state["log_history"] if "eval_rows_loss" in entry]
    assert (len(losses), state["best_metric"]) == (2, min(losses))


def test_lora_goes_on_from_a_checkpoint_and_its_small_weights_rebuild_the_run(
    hf_kgd_command, recipe, skt_parts, skt_checkpoint, tmp_path
):
    flags = ["--model", skt_checkpoint, "--objective", "generation", "--lora_rank", "2", "--max_steps", "3"]
    assert hf_kgd_command("train", recipe, *flags, "--preset_weights", tmp_path / "small.safetensors")[0] == 0
    (rebuilt, processor), trained = build(skt_parts, "options"), hf_kgd.load(tmp_path / "run", device="cpu")
    batch = processor(random_rows(2))
    assert not torch.allclose(rebuilt(**batch).loss, trained.model(**batch).loss, rtol=1e-3)
    rebuilt = with_trained_weights(rebuilt, tmp_path / "small")
    torch.testing.assert_close(rebuilt(**batch).loss, trained.model(**batch).loss, rtol=1e-3, atol=0)
    assert trained(unanswered(random_rows(1)[0]))["response"] is not None


@pytest.mark.parametrize(
    ("added", "flags", "message"),
    [
        ("lerning_rate: 1\n", [], "recipe.yaml, line 10: unknown key lerning_rate. Did you mean learning_rate?"),
        ("", ["--epochs", "3"], "--epochs: unknown key epochs"),
        ("seed: many\n", [], "line 10: seed is 'many'"),
        ("max_steps: 1\n", [], "line 10: max_steps is set twice"),
        ("a: [\n", [], "this is not YAML"),
        ("objective: all\n", [], "recipe.yaml: objective is 'all'"),
        ("", ["--train_data", "absent.jsonl"], "absent.jsonl: there is no such file"),
        ("", ["--eval_strategy", "epoch"], "eval_strategy needs validation_data"),
        ("", ["--limit", "0"], "limit must be 1 or more"),
        ("", ["--max_knowledge_length", "1000"], "must be from 3 to the encoder's 512"),
        ("", ["--resume_from_checkpoint", "true"], "holds no run to resume"),
        ("", ["--model_type", "bert"], "model_type must be one of"),
    ],
)
def test_a_bad_recipe_gets_one_line(hf_kgd_command, recipe, added, flags, message):
    recipe.write_text(recipe.read_text() + added)
    code, out, err = hf_kgd_command("train", recipe, *flags)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err


def test_a_model_that_is_not_ours_is_refused(hf_kgd_command, skt_parts):
    for model, message in ((skt_parts["encoder"], "it is a bert model"), ("dialog", "The presets are: dialogue")):
        code, out, err = hf_kgd_command("chat", "--model", model)
        assert (code, out, message in err) == (1, "", True)
