import json
import random
from pathlib import Path

import pytest
from tiny_documents import lines, pdf
from tiny_gnr import WORDS, make_rows

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.documents.reading import read_document

RECIPES = Path(__file__).parents[2] / "recipes"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Data, GloVe vectors, and under `model` what the paper's recipe learns from them at a tiny size."""
    folder, rng = tmp_path_factory.mktemp("qa"), random.Random(0)
    vectors = (" ".join([word, *(f"{rng.gauss(0, 1):.3f}" for _ in range(8))]) for word in WORDS)
    (folder / "glove.txt").write_text("\n".join(vectors))
    (folder / "test.jsonl").write_text("\n".join(map(json.dumps, make_rows(20, seed=1))))
    paragraphs = [{"context": row["context"], "qas": [row]} for row in make_rows(200)]
    (folder / "train.json").write_text(json.dumps({"data": [{"paragraphs": [one]} for one in paragraphs]}))
    flags = "--glove glove.txt --hidden_size 12 --num_layers 1 --lstm_dropout 0 --linear_dropout 0 --beam_size 4"
    flags += " --learning_rate 2e-2 --per_device_train_batch_size 8 --num_train_epochs 4"
    assert train("gnr-paper", folder, folder / "model", *flags.split()) == 0
    return folder


def train(recipe, data, output, *flags):
    places = ["--data_dir", data, "--train_data", "train.json", "--validation_data", "test.jsonl"]
    places += ["--validation_articles", "null"]
    return main(["train", *map(str, [RECIPES / f"{recipe}.yaml", *places, "--output_dir", output, *flags])])


def test_evaluate_scores_the_trained_model_and_writes_its_answers(folder, tmp_path, capsys):
    output = tmp_path / "answers.jsonl"
    main(["evaluate", str(folder / "model"), str(folder / "test.jsonl"), "--json", "--predictions", str(output)])
    metrics = json.loads(capsys.readouterr().out)
    assert metrics["f1"] == json.loads((folder / "model/metrics.json").read_text())["eval_f1"] >= 90
    assert [json.loads(line)["id"] for line in output.read_text().splitlines()] == [f"q{i}" for i in range(20)]


def test_ask_names_the_file_and_highlights_the_answer(folder, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("Chen lives in Rome.")
    text = "\ufeffAda lives in Lima.\r\nBoris lives in Oslo now.\r\n"
    (tmp_path / "b.md").write_bytes(text.encode())
    command = ["ask", "Where does Boris live?", str(tmp_path), "--model", str(folder / "model")]
    assert main([*command, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["path"], text[found["start"] : found["end"]]) == (str(tmp_path / "b.md"), "Oslo")
    main(command)
    assert capsys.readouterr().out.splitlines() == [
        "Oslo",
        "  Boris lives in [[Oslo]] now.",
        f"  {tmp_path / 'b.md'} 36-40, score {found['score']:.2f}",
    ]


@pytest.mark.parametrize(
    ("name", "content", "written", "place"),
    [
        ("a.md", b"# Ada\n**Boris** lives in *Os&#108;o* now.", "Os&#108;o", "Ada"),
        ("a.html", b"<h1>Ada</h1><ul><li>Boris lives in <b>Oslo</b> now<li>Caf\xe9", "Oslo", "Ada"),
        ("a.pdf", pdf(lines("Ada lives in Lima."), lines("Boris lives in\nOslo now.")), "Oslo", "page 2"),
    ],
    ids=["md", "html", "pdf"],
)
def test_ask_reads_past_marks_and_names_the_page_or_heading(folder, tmp_path, capsys, name, content, written, place):
    (tmp_path / name).write_bytes(content)
    command = ["ask", "Where does Boris live?", str(tmp_path), "--model", str(folder / "model"), "--encoding", "cp1252"]
    main([*command, "--json"])
    found = json.loads(capsys.readouterr().out)
    text = read_document(tmp_path / name, "cp1252").text
    assert (found["plain"], found["answer"], text[found["start"] : found["end"]]) == ("Oslo", written, written)
    main(command)
    assert f", {place}, score" in capsys.readouterr().out


@pytest.mark.parametrize(("question", "message"), [("", "question is empty"), ("why " * 600, "shorten it")])
def test_ask_refuses_a_bad_question_in_one_line(folder, capsys, question, message):
    assert main(["ask", question, str(folder / "glove.txt"), "--model", str(folder / "model")]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_presets_recipe_runs_on_other_encoders(folder, gnr_parts, tmp_path):
    flags = ["--encoder", gnr_parts[0], "--reranker", gnr_parts[1], "--lexical_data", "train.json"]
    flags += ["--max_steps", 2, "--validation_data", "train.json", "--limit", 8]
    assert train("qa", folder, tmp_path, *flags, "--preset_weights", tmp_path / "small.safetensors") == 0
    assert (tmp_path / "small.safetensors").stat().st_size < 15_000
    assert hf_kgd.load(tmp_path).model.config.reader == "transformer"
    assert train("qa-finetune", folder, tmp_path / "tuned", "--model", tmp_path, "--limit", 8) == 0
    before, after = (
        hf_kgd.load(path).model.reader.encoder.qa_outputs.weight for path in (tmp_path, tmp_path / "tuned")
    )
    assert not before.equal(after)


@pytest.mark.parametrize(("flags", "width"), [([], 32), (["--embedding_size", 5], 5)])
def test_word_vectors_can_be_a_models_embeddings(flags, width, folder, gnr_parts, tmp_path):
    flags = [*flags, "--embeddings", gnr_parts[1], "--hidden_size", 4, "--max_steps", 1]
    assert train("gnr-paper", folder, tmp_path, *flags) == 0
    pipe = hf_kgd.load(tmp_path)
    assert pipe.model.reader.word_vectors.shape == (len(pipe.tokenizer), width)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--beam_sise", 3], "Did you mean beam_size?"),
        (["--glove", "glove.txt", "--normalization", "both"], "global or local"),
        (["--encoder", "some/model"], "must name one reader"),
        ([], "glove.840B.300d.txt: there is no such file"),
    ],
)
def test_a_bad_recipe_gets_one_clear_error(folder, tmp_path, capsys, flags, message):
    assert train("gnr-paper", folder, tmp_path, *flags) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
