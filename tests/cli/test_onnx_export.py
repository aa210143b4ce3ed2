import json
import shutil
import sys
from fnmatch import fnmatch

import pytest
import tiny_deeptype
import tiny_gnr
import torch
from simulated_systems import unusable_accelerator
from tiny_skt import write_rows
from transformers import AutoModel

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.data import hub_downloads
from hf_kgd.errors import InputError
from hf_kgd.models.gnr.onnx_graph import Graph
from hf_kgd.presets import loading
from hf_kgd.training.common.cards.of_preset import preset_card

LONG_SENTENCE = "Ada lives in " + "New Delhi " * 300 + "now."
ROWS = {
    "gnr": [
        *tiny_gnr.make_rows(4),
        *({"question": tiny_gnr.QUESTION, "context": text} for text in ("Oslo", LONG_SENTENCE, tiny_gnr.STORY * 30)),
    ],
    "deeptype": [*tiny_deeptype.make_rows(4), "Jaguar", "No name.", "a wild Puma hunts at night. " * 60],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, gnr_parts):
    """A tiny reader and a tiny linker, each as a checkpoint and as an ONNX folder."""
    folder = tmp_path_factory.mktemp("onnx")
    reader = tiny_gnr.make_pipeline("transformer", gnr_parts, soft_matching=True, early_exit_lead=6.0)
    reader.save_pretrained(folder / "gnr")
    for part in tiny_deeptype.make_parts("encoder", folder, mention_threshold=0.0, decline_size=8):
        part.save_pretrained(folder / "deeptype")
    for name, preset in ("gnr", "qa"), ("deeptype", "linker"):
        (folder / name / "README.md").write_text(preset_card(preset).text(name), encoding="utf-8")
        assert main(["export", str(folder / name), str(folder / f"{name}-onnx"), "--onnx"]) == 0
    write_rows(folder / "gnr.jsonl", tiny_gnr.make_rows(4))
    write_rows(folder / "deeptype.jsonl", tiny_deeptype.make_rows(4))
    (folder / "note.txt").write_text(f"{tiny_gnr.STORY} A wild Puma hunts.", encoding="utf-8")
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree("gnr-onnx", tmp_path / "copy")


@pytest.fixture
def refusal(hf_kgd_command, tmp_path):
    """The one line with which an export fails. It must leave nothing behind."""

    def export(model, *flags):
        code, _, err = hf_kgd_command("export", model, tmp_path / "new/out", *flags)
        assert code == 1
        assert not (tmp_path / "new").exists()
        return err.splitlines()[-1]

    return export


def approximately(value, tolerance=1e-4):
    if isinstance(value, dict):
        return {key: approximately(item, tolerance) for key, item in value.items()}
    if isinstance(value, list):
        return [approximately(item, tolerance) for item in value]
    return pytest.approx(value, abs=tolerance) if isinstance(value, float) else value


@pytest.mark.parametrize("name", ROWS)
def test_the_folder_gives_the_checkpoints_results_in_any_batch(name):
    expected, pipe = hf_kgd.load(name, device="cpu")(ROWS[name]), hf_kgd.load(f"{name}-onnx")
    assert not [key for key in pipe.model.state_dict() if "encoder" in key or "reranker." in key]
    for batch_size in 1, 7:
        assert pipe(ROWS[name], batch_size=batch_size) == approximately(expected)


@pytest.mark.parametrize(
    "command",
    [
        "ask Boris? note.txt --model gnr{}",
        "link note.txt --model deeptype{}",
        "evaluate gnr{} gnr.jsonl",
        "evaluate deeptype{} deeptype.jsonl",
    ],
)
def test_commands_take_the_folder_and_leave_the_accelerator_alone(hf_kgd_command, command):
    _, expected, _ = hf_kgd_command(*command.format("").split(), "--json", "--device", "cpu")
    with unusable_accelerator():
        code, found, err = hf_kgd_command(*command.format("-onnx").split(), "--json")
    assert code == 0, err
    assert json.loads(found) == approximately(json.loads(expected))


def test_int8_is_the_same_however_it_is_reached(hf_kgd_command, tmp_path):
    assert hf_kgd_command("export", "gnr", tmp_path, "--onnx", "--precision", "int8")[0] == 0
    rows = ROWS["gnr"][:3]
    expected = hf_kgd.load(tmp_path)(rows)
    assert expected != approximately(hf_kgd.load("gnr-onnx")(rows))
    for model in "gnr", "gnr-onnx", tmp_path:
        assert hf_kgd.load(model, precision="int8")(rows) == approximately(expected)


def test_a_folder_is_exported_again_in_int8_with_a_card_that_loads_it(hf_kgd_command, folder, tmp_path):
    assert hf_kgd_command("export", "deeptype-onnx", tmp_path, "--onnx", "--precision", "int8")[0] == 0
    weights = "deeptype-encoder.onnx.data"
    assert (tmp_path / weights).stat().st_size < (folder / "deeptype-onnx" / weights).stat().st_size
    row = ROWS["deeptype"][0]
    assert hf_kgd.load(tmp_path)(row) == approximately(hf_kgd.load("deeptype-onnx")(row), 0.02)
    card = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert f"import hf_kgd\n\npipe = hf_kgd.load({json.dumps(tmp_path.as_posix())})\nprint(pipe(" in card
    assert "trust_remote_code" not in card


def test_a_bf16_checkpoint_is_exported_in_fp32(hf_kgd_command, tmp_path):
    hf_kgd.load("deeptype", dtype="bfloat16", device="cpu").save_pretrained(tmp_path / "half")
    assert hf_kgd_command("export", tmp_path / "half", tmp_path / "out", "--onnx")[0] == 0
    expected = hf_kgd.load(tmp_path / "half", dtype="float32", device="cpu")(ROWS["deeptype"])
    assert hf_kgd.load(tmp_path / "out")(ROWS["deeptype"]) == approximately(expected)


def test_the_folder_loads_from_the_hubs_cache_of_links(folder, tmp_path, monkeypatch):
    def download(name, allow_patterns, **_):
        for file in (folder / "gnr-onnx").rglob("*.*"):
            if any(fnmatch(file.name, pattern) for pattern in allow_patterns):
                link = tmp_path / file.relative_to(folder / "gnr-onnx")
                link.parent.mkdir(exist_ok=True)
                link.symlink_to(file)
        return str(tmp_path)

    monkeypatch.setattr(hub_downloads, "snapshot_download", download)
    assert hf_kgd.load("ada/reader")(ROWS["gnr"][0]) == hf_kgd.load("gnr-onnx")(ROWS["gnr"][0])


def test_other_models_and_flags_are_refused(refusal, skt_checkpoint, gnr_parts, tmp_path, monkeypatch):
    tiny_gnr.make_pipeline("bilstm", gnr_parts).save_pretrained(tmp_path / "reader")
    for part in tiny_deeptype.make_parts("bilstm", tmp_path):
        part.save_pretrained(tmp_path / "linker")
    monkeypatch.setattr(loading, "merged_checkpoint", lambda *_, **__: pytest.fail("It began to download."))
    for model in "dialogue", skt_checkpoint:
        assert "dialogue model (SKT). Leave --onnx out" in refusal(model, "--onnx")
    for model in "reader", "linker":
        assert "BiLSTM. Leave --onnx out" in refusal(tmp_path / model, "--onnx")
    assert "Add --onnx" in refusal("gnr", "--precision", "int8")
    assert "gnr-onnx is an ONNX folder" in refusal("gnr-onnx")


def test_a_failed_write_leaves_nothing(refusal, monkeypatch):
    def save_half(graph, file, weights_file):
        file.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Graph, "save", save_half)
    assert "new/out" in refusal("deeptype", "--onnx")


@pytest.mark.parametrize("library", ["onnx", "onnxruntime"])
def test_a_missing_extra_is_named(refusal, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    assert "pip install '.[onnx]'" in refusal("qa", "--onnx")
    with pytest.raises(InputError, match=r"gnr-onnx is an ONNX folder.*the onnx extra"):
        hf_kgd.load("gnr-onnx")


@pytest.mark.parametrize("name", ["gnr-encoder.onnx", "gnr-reranker.onnx.data", "heads.safetensors", "onnx.json"])
def test_a_damaged_or_missing_file_is_named(copy, name):
    content = (copy / name).read_bytes()
    for damaged in content[: len(content) // 2], content[:-9] + b"\xff" + content[-8:], b"", None:
        (copy / name).unlink() if damaged is None else (copy / name).write_bytes(damaged)
        with pytest.raises(InputError, match=f"{name} (is|does not).*hf-kgd export --onnx"):
            hf_kgd.load(copy)


def test_a_later_format_is_refused(copy):
    (copy / "onnx.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match=r"has format 2.*Upgrade hf-kgd"):
        hf_kgd.load(copy)


def test_a_gpu_and_other_precisions_are_refused(monkeypatch):
    monkeypatch.setattr(loading, "check_device", lambda device: None)  # as on a machine that has one
    for device in "cuda", "mps", 0, torch.device("cuda:1"):
        with pytest.raises(InputError, match=r"ONNX folder.*CPU only.*set the device to cpu"):
            hf_kgd.load("gnr-onnx", device=device)
    with pytest.raises(InputError, match="Leave dtype out"):
        hf_kgd.load("gnr-onnx", dtype="bfloat16")
    with pytest.raises(InputError, match="for bf16, load the original"):
        hf_kgd.load("gnr-onnx", precision="bf16")


@pytest.mark.parametrize("name", ROWS)
def test_what_needs_torchs_weights_is_refused(hf_kgd_command, name, tmp_path):
    pipe = hf_kgd.load(f"{name}-onnx")
    batch = pipe.processor(ROWS[name][:2])
    with pytest.raises(ValueError, match="cannot be saved"):
        pipe.save_pretrained(tmp_path / "saved")
    with pytest.raises(ValueError, match="no hidden states or attentions"):
        pipe.model(**batch, output_attentions=True)
    with pytest.raises(ValueError, match="cannot be trained"):
        pipe.model.train()(**batch)
    with pytest.raises(OSError, match=r"model\.safetensors"):
        AutoModel.from_pretrained(f"{name}-onnx")
    (tmp_path / "recipe.yaml").write_text(f"model_type: {name}\n")
    flags = "--model", f"{name}-onnx", "--train_data", f"{name}.jsonl", "--output_dir", tmp_path / "run"
    code, _, err = hf_kgd_command("train", tmp_path / "recipe.yaml", *flags)
    assert (code, "is an ONNX folder. Train its original" in err) == (1, True), err
