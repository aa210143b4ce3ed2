import gzip
import io
import json
from pathlib import Path

import pytest
import yaml
from safetensors.torch import load_file
from tiny_deeptype import SYSTEM, make_row, make_rows, save_encoder, write_world

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.documents.reading import read_document
from hf_kgd.knowledge.writing import write_knowledge_base
from hf_kgd.presets import merging

RECIPES = Path(__file__).parents[2] / "recipes"
TEXT = "the hungry Jaguar hunts in the jungle"


def run(*arguments):
    return main([str(argument) for argument in arguments])


def train(recipe, folder, output, flags):
    data = "--kb world.kb --type_system types.yaml --train_data train.jsonl --validation_data test.jsonl --use_cpu true"
    places = "--data_dir", folder, "--output_dir", folder / output
    return run("train", RECIPES / f"{recipe}.yaml", *places, *data.split(), *flags.split())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Data, a knowledge base, and under `model` what the paper's recipe learns from them at a tiny size."""
    folder = tmp_path_factory.mktemp("link")
    write_world(folder / "world.kb")
    (folder / "types.yaml").write_text(yaml.safe_dump(SYSTEM))
    for name, rows in ("train", make_rows(400)), ("test", make_rows(20, seed=1)):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = "--hidden_size 12 --embedding_size 12 --vocab_size 500 --dropout 0 --learning_rate 3e-2"
    assert train("deeptype-paper", folder, "model", flags) == 0
    return folder


def link(folder, file, *flags):
    return run("link", file, "--model", folder / "model", *flags)


def test_evaluate_reports_the_prior_and_the_oracle_too(folder, tmp_path, capsys):
    assert run("evaluate", folder / "model", folder / "test.jsonl", "--json", "--predictions", tmp_path / "out") == 0
    metrics = json.loads(capsys.readouterr().out)
    assert metrics["prior_accuracy"] < 60 < 90 < metrics["accuracy"] <= metrics["oracle_accuracy"] == 100
    assert len((tmp_path / "out").read_text().splitlines()) == metrics["mentions"] == 20


def test_offsets_count_the_files_own_characters(folder, tmp_path, capsys):
    text = f"\ufeffand so it was .\r\n\r\n{TEXT}\r\n"
    (tmp_path / "NOTES.TXT").write_bytes(text.encode())
    assert link(folder, tmp_path / "NOTES.TXT", "--json") == 0
    [result] = json.loads(capsys.readouterr().out)
    assert (text[result["start"] : result["end"]], result["entity"]) == ("Jaguar", "Jaguar (Animal)")


def test_standard_input_is_linked_to_a_line_per_mention(folder, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert link(folder, "-") == 0
    assert capsys.readouterr().out.startswith("11-17  Jaguar -> Jaguar (Animal)  ")


def test_only_the_end_of_a_name_says_that_it_holds_rows(folder, tmp_path, capsys):
    (tmp_path / "about.json.txt").write_text(TEXT)
    (tmp_path / "rows.JSONL.gz").write_bytes(gzip.compress(json.dumps({"text": TEXT}).encode()))
    assert link(folder, tmp_path / "about.json.txt") == link(folder, tmp_path / "rows.JSONL.gz") == 0
    as_text, as_row = capsys.readouterr().out.splitlines()
    assert as_row == f"row 1  {as_text}"


def test_half_an_emoji_is_printed_as_its_escape(folder, tmp_path, capsys):
    (tmp_path / "cut.jsonl").write_text(json.dumps({"text": "a\ud83d", "mentions": [{"start": 0, "end": 2}]}))
    assert link(folder, tmp_path / "cut.jsonl") == 0
    assert capsys.readouterr().out == "row 1  0-2  a\\ud83d -> unknown\n"


def test_a_mention_in_extracted_text_names_its_heading(folder, tmp_path, capsys):
    (tmp_path / "a.html").write_bytes(f"<script>Jaguar</script><h1>Zoo</h1><p>{TEXT}".encode("utf-16"))
    assert link(folder, tmp_path / "a.html", "--encoding", "utf-16", "--json") == 0
    [result] = json.loads(capsys.readouterr().out)
    text = read_document(tmp_path / "a.html", "utf-16").text
    assert (text[result["start"] : result["end"]], result["headings"]) == (result["text"], ["Zoo"])
    link(folder, tmp_path / "a.html", "--encoding", "utf-16")
    assert capsys.readouterr().out.startswith(f"Zoo  {result['start']}-")


def test_rows_give_a_line_each(folder, tmp_path, capsys):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, [make_row("Car", "Zebra"), {"text": TEXT}])))
    assert link(folder, tmp_path / "rows.jsonl", "--json") == 0
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    assert [[result["entity"] for result in results] for results in lines] == [[None], ["Jaguar (Animal)"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"\xef\xbb\xbf \n", "a.txt is empty"),
        ("a.txt", b"caf\xe9", "a.txt, line 1: this is not UTF-8"),
        ("a.txt", "Puma".encode("utf-16-le"), "NUL bytes"),
        (
            "a.jsonl",
            b'{"text": "a"}\n{"text": "a", "mentions": [{"start": 0, "end": 2}]}',
            "row 2: mention 1 is at 0-2",
        ),
    ],
)
def test_a_bad_file_is_one_line_and_no_output(folder, tmp_path, capsys, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert link(folder, tmp_path / name) == 1
    output, error = capsys.readouterr()
    assert message in error and error.count("\n") == 1 and not output


def test_export_puts_another_knowledge_base_inside_and_says_what_it_lacks(folder, tmp_path, capsys):
    kb = tmp_path / "zoo.kb"
    write_knowledge_base(kb, anchors=[("jaguar", "Spots", 1)], edges=[("Spots", "instance_of", "Animal")])
    assert run("export", folder / "model", tmp_path / "out", "--kb", kb) == 0
    assert "names 'Car', 'City', 'Artefact', which" in capsys.readouterr().err
    kb.unlink()
    assert [result["entity"] for result in hf_kgd.load(tmp_path / "out")(TEXT)] == ["Spots"]


def test_export_refuses_a_knowledge_base_for_another_kind_of_model(folder, skt_checkpoint, tmp_path, capsys):
    assert run("export", skt_checkpoint, tmp_path / "out", "--kb", folder / "world.kb") == 1
    assert "does not link entities" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_id_that_the_knowledge_base_lacks_is_reported_before_the_data_is_read(folder, tmp_path, capsys):
    (tmp_path / "typo.yaml").write_text("axes: [{root: Anmal}]")
    assert train("deeptype-paper", folder, "no", f"--type_system {tmp_path}/typo.yaml --train_data absent.jsonl") == 1
    assert "'Anmal'" in capsys.readouterr().err


def test_training_goes_on_from_a_checkpoint(folder):
    assert train("deeptype-paper", folder, "more", f"--model {folder}/model --max_steps 1 --learning_rate 1e-5") == 0
    assert json.loads((folder / "more" / "metrics.json").read_text())["eval_accuracy"] > 90


def test_the_presets_recipe_writes_weights_that_merge_into_the_same_model(folder, tmp_path, monkeypatch):
    (preset := tmp_path / "tiny").mkdir()
    encoder, weights = save_encoder(tmp_path / "encoder"), preset / "classifier"
    (tmp_path / "sentences.txt").write_text("a wild [Lynx|Animal] hunts")
    flags = f"--encoder {encoder} --preset_weights {weights} --typed_sentences {tmp_path}/sentences.txt --bf16 false"
    assert train("linker", folder, "lora", f"{flags} --num_crops 200 --lora_rank 2 --warmup_steps 0") == 0
    assert not any("embeddings" in name for name in load_file(weights / "adapter_model.safetensors"))

    (preset / "types.yaml").write_text(yaml.safe_dump(SYSTEM))
    (preset / "sample.csv").write_text("entity,aliases,types\nSpots,Jaguar,dbo:Mammal\n")
    manifest = json.loads((merging.PRESETS["linker"] / "preset.json").read_text())
    (preset / "preset.json").write_text(json.dumps({**manifest, "parts": {"encoder": encoder}}))
    monkeypatch.setitem(merging.PRESETS, "tiny", preset)
    monkeypatch.setenv("HF_KGD_CACHE", str(tmp_path / "cache"))
    pipes, row = [hf_kgd.load("tiny"), hf_kgd.load(folder / "lora")], make_row("Animal", "Jaguar")
    merged, whole = (pipe.model(**pipe.processor(row)).logits[0].tolist() for pipe in pipes)
    assert merged == pytest.approx(whole, abs=5e-3)
    assert [result["entity"] for result in pipes[0](TEXT)] == ["Spots"]
