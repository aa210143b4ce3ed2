"""The commands on machines that CI does not have, by simulation."""

import ast
import io
import json
import sys
from pathlib import Path

import pytest
import tiny_deeptype
import tiny_gnr
import torch
import transformers
from official_layouts import conversation, write_json
from simulated_systems import DeviceWithoutFloat64, disk_with_room_for, unusable_accelerator, windows_file_rules
from tiny_dumps import save_dumps
from tiny_ner import biographies
from tiny_skt import random_rows, write_rows

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.data import hub_downloads
from hf_kgd.presets import loading
from hf_kgd.presets.manifests import read_manifest

NOTE = "Boris lives in Oslo \u2192 \u4e2d, caf\xe9. The Jaguar \U0001f406 hunts."


@pytest.fixture(scope="module")
def folder(tmp_path_factory, skt_checkpoint, gnr_parts, ner_model):
    """A tiny model of each kind, and the files that the commands below name."""
    folder = tmp_path_factory.mktemp("machine")
    (folder / "skt").symlink_to(skt_checkpoint)
    (folder / "ner").symlink_to(ner_model)
    tiny_gnr.make_pipeline("transformer", gnr_parts).save_pretrained(folder / "gnr")
    for part in tiny_deeptype.make_parts("encoder", folder):
        part.save_pretrained(folder / "deeptype")
    (folder / "\u4e2d.md").write_text(NOTE, encoding="utf-8")
    write_rows(folder / "dialogues.jsonl", random_rows(2))
    write_rows(folder / "questions.jsonl", tiny_gnr.make_rows(2))
    write_rows(folder / "mentions.jsonl", tiny_deeptype.make_rows(2))
    write_rows(folder / "train.jsonl", biographies(5))
    turns = [{"user": line, "evidence": []} for line in ("Where is Boris?", "Why?")]
    write_rows(folder / "asking.jsonl", [{"documents": {"a": NOTE}, "conversations": [turns]}])
    write_json(folder / "wow-train.json", [conversation()] * 2)
    rows = "".join(f"Entity {number},\u4e2d{number},\n" for number in range(3000))
    (folder / "entities.csv").write_text(f"entity,aliases,types\n{rows}", encoding="utf-8")
    recipe = "model: skt\ntrain_data: dialogues.jsonl\nmax_steps: 1\noutput_dir: run\n"
    (folder / "recipe.yaml").write_text(recipe, encoding="utf-8")
    (folder / "types.yaml").write_text(json.dumps(tiny_deeptype.SYSTEM), encoding="utf-8")
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, skt_parts, monkeypatch):
    """The assistant's presets are tiny too."""
    roles = {name: role for role, name in read_manifest("dialogue")["parts"].items()}
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HF_KGD_CACHE", str(folder / "cache"))
    monkeypatch.setattr(hub_downloads, "snapshot_download", lambda name, **_: skt_parts[roles[name]])
    monkeypatch.setattr(loading, "merged_checkpoint", lambda name, **_: folder / {"qa": "gnr"}[name])


MODEL_COMMANDS = {
    "chat": "chat \u4e2d.md --model skt --reader gnr --min-confidence 0 --no-cache",
    "chat --generate": "chat \u4e2d.md --model skt --reader none --min-confidence 0 --no-cache --generate",
    "search": "search Boris \u4e2d.md --model skt --no-cache",
    "ask": "ask Boris? \u4e2d.md --model gnr",
    "link": "link \u4e2d.md --model deeptype",
    "evaluate skt": "evaluate skt dialogues.jsonl",
    "evaluate gnr": "evaluate gnr questions.jsonl",
    "evaluate deeptype": "evaluate deeptype mentions.jsonl",
    "evaluate assistant": "evaluate assistant asking.jsonl --min-confidence 0",
    "data build": "data build type-swapped-squad --source train.jsonl --output swapped --ner-model ner --num-swaps 2",
}
TRAINING_COMMANDS = {
    model: f"train recipe.yaml --model {model} --model_type {model} --train_data {rows} --validation_data {rows}"
    for model, rows in {"skt": "dialogues.jsonl", "gnr": "questions.jsonl", "deeptype": "mentions.jsonl"}.items()
}


@pytest.mark.parametrize("command", [*MODEL_COMMANDS.values(), "train recipe.yaml", "reproduce skt-2"])
def test_every_command_refuses_a_misspelt_device_in_one_line(hf_kgd_command, command):
    code, out, err = hf_kgd_command(*command.split(), "--device", "gpu")
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert "'gpu' is not the name of a device. Name cpu" in err


@pytest.mark.parametrize("name", MODEL_COMMANDS)
def test_no_command_puts_float64_on_the_device(hf_kgd_command, name):
    with DeviceWithoutFloat64() as device:
        arguments = *MODEL_COMMANDS[name].split(), "--device", device.DEVICE
        code, _, err = hf_kgd_command(*arguments, typed=b"Where is Boris?\nWhy?")
    assert code == 0, err
    assert device.calls_on_device > 10


@pytest.mark.parametrize("name", TRAINING_COMMANDS)
def test_no_training_run_puts_float64_on_the_device(hf_kgd_command, monkeypatch, tmp_path, name):
    set_up_devices = transformers.TrainingArguments.device.fget
    simulated = property(lambda args: set_up_devices(args) and DeviceWithoutFloat64.DEVICE)
    monkeypatch.setattr(transformers.TrainingArguments, "device", simulated)
    with DeviceWithoutFloat64() as device:
        code, _, err = hf_kgd_command(*TRAINING_COMMANDS[name].split(), "--output_dir", tmp_path)
    assert code == 0, err
    assert device.calls_on_device > 10


@pytest.mark.parametrize(
    "command",
    [
        *(f"{command} --device cpu" for command in [*MODEL_COMMANDS.values(), *TRAINING_COMMANDS.values()]),
        f"{MODEL_COMMANDS['ask']} --precision int8",
        "export gnr exported",
        "export deeptype exported-onnx --onnx",
    ],
)
def test_a_command_for_the_cpu_leaves_the_accelerator_alone(hf_kgd_command, command):
    with unusable_accelerator():
        code, _, err = hf_kgd_command(*command.split(), typed=b"Where is Boris?")
    assert code == 0, err


def test_only_int8_makes_the_cpu_a_pipelines_default_device():
    with unusable_accelerator():
        assert hf_kgd.load("gnr", precision="int8").device.type == "cpu"
        with pytest.raises(RuntimeError, match="accelerator"):
            hf_kgd.load("gnr", precision="bf16")


def test_the_simulated_device_refuses_what_mps_refuses():
    weight = torch.nn.Parameter(torch.ones(1), requires_grad=False)
    with DeviceWithoutFloat64():
        assert (weight * 2).cpu().double().numpy() == 2
        for refused in (weight * 2).double, (weight * 2).numpy, lambda: torch.ones(1).double().to(weight.device):
            with pytest.raises(TypeError):
                refused()


@pytest.fixture
def in_cp1252(monkeypatch):
    """Run a command whose three streams are as a pipe's on Windows, and give its status, output and messages."""

    def run(command, typed=b""):
        streams = {"stdin": io.BytesIO(typed), "stdout": io.BytesIO(), "stderr": io.BytesIO()}
        with monkeypatch.context() as patch:
            for name, stream in streams.items():
                patch.setattr(sys, name, io.TextIOWrapper(stream, "cp1252", write_through=True))
            return main(command.split()), *(streams[name].getvalue().decode("cp1252") for name in ("stdout", "stderr"))

    return run


@pytest.mark.parametrize("name", ["chat", "search", "ask"])
def test_a_cp1252_stream_loses_no_character(in_cp1252, hf_kgd_command, name):
    command, typed = MODEL_COMMANDS[name], "Boris \u4e2d caf\xe9?".encode()
    for flags in "", " --json":
        code, out, _ = in_cp1252(command + flags, typed)
        in_utf8 = hf_kgd_command(*(command + flags).split(), typed=typed)[1]
        assert (code, out) == (0, in_utf8.encode("cp1252", "backslashreplace").decode("cp1252"))
        assert "\\u4e2d.md" in out
    assert "\u4e2d.md" in json.dumps(json.loads(out), ensure_ascii=False)


def test_an_error_can_name_any_file_on_a_cp1252_stream(in_cp1252):
    code, _, err = in_cp1252("kb types \u4e2d.kb")
    assert code == 1 and "\\u4e2d.kb" in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_piped_input_is_read_as_windows_writes_it(in_cp1252, monkeypatch, encoding):
    typed = "Caf\xe9 \u201cJaguar\u201d?\r\nNa\xefve?\r\n".encode(encoding)
    _, out, err = in_cp1252(MODEL_COMMANDS["chat"], typed)
    echoes = [line for line in out.splitlines() if line.startswith("you>")]
    assert echoes == ["you> Caf\xe9 \u201cJaguar\u201d?", "you> Na\xefve?"]
    assert ("not UTF-8" in err) == (encoding == "cp1252")
    monkeypatch.setattr(hf_kgd.DeepTypePipeline, "__call__", lambda self, text, **_: [{"text": text}])
    [linked] = json.loads(in_cp1252("link - --model deeptype --json", typed)[1])
    assert linked["text"].removeprefix("\ufeff") == typed.decode(encoding)


def test_no_text_file_is_opened_in_the_systems_encoding():
    def lacks_encoding(call):
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        texts = [argument.value for argument in call.args if isinstance(argument, ast.Constant)]
        is_text = name in ("read_text", "write_text") or (name == "open" and {"r", "w", "a", "rt", "wt"} & {*texts})
        return is_text and "utf-8" not in texts and "encoding" not in [keyword.arg for keyword in call.keywords]

    assert not [
        f"{file}:{node.lineno}"
        for file in Path(hf_kgd.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and lacks_encoding(node)
    ]


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("export skt", "config.json"),
        ("export deeptype", "knowledge_base.kb"),
        ("data build wow --source wow-train.json --output", "build.json"),
    ],
)
def test_on_windows_a_command_writes_into_an_existing_empty_folder(hf_kgd_command, tmp_path, command, file):
    (output := tmp_path / "empty").mkdir()
    with windows_file_rules():
        code, _, err = hf_kgd_command(*command.split(), output)
    assert code == 0, err
    assert (output / file).exists() and [*tmp_path.iterdir()] == [output]


def test_on_windows_a_knowledge_base_is_built_replaced_and_added_to(hf_kgd_command, tmp_path):
    items, *wikipedias = save_dumps(tmp_path)
    kb = tmp_path / "output/wiki.kb"
    build = "kb", "build", "--wikidata", items, "--wikipedia", *wikipedias, "--rows", kb.with_name("rows.jsonl")
    with windows_file_rules():
        assert hf_kgd_command("kb", "add", kb, "entities.csv")[0] == 0
        assert hf_kgd_command(*build, "--output", kb)[0] == 0
    assert sorted(path.name for path in kb.parent.iterdir()) == ["rows.jsonl", "wiki.kb"]


@pytest.mark.parametrize(
    ("command", "room"),
    [
        ("export skt {}", 100),
        ("export skt {}", 40_000),
        ("export deeptype {}", 30_000),
        ("data build wow --source wow-train.json --output {}", 1_000),
        ("kb add {} entities.csv", 10_000),
        ("kb add {} entities.csv", 100_000),
        ("evaluate gnr questions.jsonl --predictions {}", 10),
        ("train recipe.yaml --device cpu --save_strategy no --output_dir {}", 40_000),
        ("train recipe.yaml --device cpu --save_strategy steps --save_steps 1 --output_dir {}", 40_000),
        ("train recipe.yaml --save_strategy no --lora_rank 2 --preset_weights {}", 100),
        ("train recipe.yaml --save_strategy no --lora_rank 2 --preset_weights {}", 5_000),
        ("train recipe.yaml --save_strategy no --preset_weights {}", 100),
        # The weights fit, and Adam's state, which is twice as large, does not.
        (
            "train deeptype-paper --kb deeptype/knowledge_base.kb --type_system types.yaml --train_data mentions.jsonl "
            "--validation_data mentions.jsonl --vocab_size 3000 --embedding_size 8 --hidden_size 4 --max_steps 1 "
            "--save_strategy steps --eval_strategy steps --save_steps 1 --eval_steps 1 --output_dir {}",
            250_000,
        ),
    ],
)
def test_a_full_disk_gives_one_line_and_leaves_nothing(hf_kgd_command, tmp_path, command, room):
    output = tmp_path / "new/output"
    with disk_with_room_for(room):
        code, _, err = hf_kgd_command(*(output if word == "{}" else word for word in command.split()))
    assert (code, [*tmp_path.iterdir()]) == (1, [])
    assert err.splitlines()[-1].startswith(f"hf-kgd: Cannot write {output}") and "Traceback" not in err


@pytest.mark.parametrize("command", ["kb types deeptype/knowledge_base.kb", MODEL_COMMANDS["evaluate gnr"]])
def test_a_full_disk_under_redirected_output_gives_one_line(hf_kgd_command, monkeypatch, tmp_path, command):
    with disk_with_room_for(10), (tmp_path / "out").open("w", encoding="utf-8") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        code, _, err = hf_kgd_command(*command.split())
    assert code == 1 and err.splitlines()[-1].startswith("hf-kgd: Cannot write standard output")


def test_a_full_disk_leaves_the_model_of_an_earlier_run_as_it_was(hf_kgd_command, tmp_path):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    command = "train", "recipe.yaml", "--save_strategy", "no", "--output_dir", tmp_path
    assert hf_kgd_command(*command)[0] == 0
    before = contents()
    with disk_with_room_for(40_000):
        code, _, err = hf_kgd_command(*command, "--seed", 1)
    assert code == 1 and f"Cannot write {tmp_path}" in err
    assert contents() == before


def test_a_full_disk_leaves_an_existing_knowledge_base_as_it_was(hf_kgd_command, tmp_path):
    before = tiny_deeptype.write_world(kb := tmp_path / "world.kb").read_bytes()
    with disk_with_room_for(len(before)):
        code, _, err = hf_kgd_command("kb", "add", kb, "entities.csv")
    assert code == 1 and f"Cannot write {kb}" in err
    assert (kb.read_bytes(), [*tmp_path.iterdir()]) == (before, [kb])


def test_a_full_disk_stops_a_build_from_dumps(hf_kgd_command, tmp_path):
    items, *wikipedias = save_dumps(tmp_path)
    kb = tmp_path / "new/wiki.kb"
    with disk_with_room_for(5_000):
        code, _, err = hf_kgd_command("kb", "build", "--wikidata", items, "--wikipedia", *wikipedias, "--output", kb)
    assert (code, kb.parent.exists()) == (1, False) and f"Cannot write {kb}" in err
