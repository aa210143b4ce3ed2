"""The manual's walk through fine-tuning, command by command."""

import json
import re
import shlex
from pathlib import Path

import pytest
import tiny_deeptype
import tiny_gnr
import tiny_skt
from safetensors.torch import load_file

from hf_kgd import DeepTypeModel, DeepTypeProcessor
from hf_kgd.cli import main
from hf_kgd.knowledge.type_files import load_type_system
from hf_kgd.presets import loading
from hf_kgd.presets.merging import PRESETS

MANUAL = (Path(__file__).parents[2] / "docs/training.md").read_text(encoding="utf-8")
FILE = re.compile(r"(?s)cat > (\S+) <<'EOF'\n(.*?)EOF\n")


@pytest.fixture
def tiny_presets(skt_checkpoint, gnr_parts, tmp_path, monkeypatch):
    tiny_gnr.make_pipeline("transformer", gnr_parts).save_pretrained(tmp_path / "qa")
    parts = load_type_system(PRESETS["linker"] / "types.yaml"), tiny_deeptype.save_encoder(tmp_path / "encoder")
    for family in DeepTypeModel, DeepTypeProcessor:
        family.from_parts(*parts).save_pretrained(tmp_path / "linker")
    folders = {"dialogue": skt_checkpoint, "qa": tmp_path / "qa", "linker": tmp_path / "linker"}
    monkeypatch.setattr(loading, "merged_checkpoint", lambda name, **hub_options: folders[name])


@pytest.mark.parametrize("size", ["tiny", pytest.param("real", marks=pytest.mark.hub)])
@pytest.mark.parametrize("preset", ["dialogue", "qa", "linker"])
def test_the_manual_s_commands_fine_tune_a_preset(preset, size, request, tmp_path, monkeypatch):
    if size == "tiny":
        request.getfixturevalue("tiny_presets")
    monkeypatch.chdir(tmp_path)
    script = re.search(rf"(?s)### {preset}\n.*?```sh\n(.*?)```", MANUAL)[1]
    for name, content in FILE.findall(script):
        Path(name).write_text(content, encoding="utf-8")
    for line in FILE.sub("", script).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line)
        assert (program, main(arguments)) == ("hf-kgd", 0)
    folders = loading.merged_checkpoint(preset), Path(f"my-{preset}")
    before, after = (load_file(folder / "model.safetensors") for folder in folders)
    assert before.keys() == after.keys()
    assert 0 < sum(not before[name].equal(after[name]) for name in before) < len(before)


@pytest.fixture
def tune(tiny_presets, tmp_path, capsys):
    def run(rows, *flags):
        file = str(tiny_skt.write_rows(tmp_path / "rows.jsonl", rows))
        flags = [file if flag == "ROWS" else flag for flag in flags]
        code = main(
            ["train", "dialogue", "--train_data", file, *flags, "--output_dir", str(tmp_path / "run"), "--json"]
        )
        return code, *capsys.readouterr()

    return run


def test_the_encoder_stays_frozen_in_a_run_that_follows_one_with_lora(tune, tmp_path):
    rows = tiny_skt.random_rows(2)
    assert tune(rows, "--lora_rank", "2", "--max_steps", "2")[0] == 0
    first = (tmp_path / "run").rename(tmp_path / "first")
    assert tune(rows, "--model", str(first), "--max_steps", "2")[0] == 0
    before, after = (load_file(folder / "model.safetensors") for folder in (first, tmp_path / "run"))
    assert {name.split(".")[0] for name in before if not before[name].equal(after[name])} == {"selector"}


def test_a_source_listed_twice_counts_twice(tune, tmp_path):
    code, out, err = tune(tiny_skt.random_rows(8), "ROWS", "--max_steps", "1")
    assert (code, json.loads(out)["epoch"]) == (0, 0.5)
    assert "2 times" in err and "| `rows.jsonl` | 16 |" in (tmp_path / "run/README.md").read_text()


@pytest.mark.parametrize(
    ("labels", "flags", "message"),
    [
        ([], "--kl_weight 0", 'No training turn has "labels"'),
        ([0], "--early_stopping_patience 1", "early_stopping_patience needs validation_data"),
        (
            [0],
            "--early_stopping_patience 1 --validation_data ROWS --metric_for_best_model f1",
            "Choose one of loss, acc",
        ),
        ([0], "--model qa", "qa is a gnr model"),
    ],
)
def test_a_run_that_cannot_work_says_why(tune, labels, flags, message):
    turn = {"user": "ant", "response": "bee", "knowledge": ["bee"], "labels": labels}
    code, _, err = tune([{"turns": [turn]}], *flags.split())
    assert code == 1 and message in err.splitlines()[-1] and err.splitlines()[-1].startswith("hf-kgd: ")
