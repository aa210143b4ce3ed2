import itertools
import json
import math
import random
from pathlib import Path

import numpy as np
import pytest
import torch
from tiny_gnr import make_pipeline, make_rows

import hf_kgd
from hf_kgd.assistant.ranking.scorers import MULTILINGUAL_WEIGHTS_FILE, load_scorers, save_scorers, sigmoid
from hf_kgd.data.asking import AskedTurn, AskingRow, read_asking_rows
from hf_kgd.training.ranker.corpus import Scene, spliced
from hf_kgd.training.ranker.fitting import fit_ranker
from hf_kgd.training.ranker.multilingual_corpus import without_paragraphs
from hf_kgd.training.ranker.multilingual_fitting import fit_multilingual_ranker
from hf_kgd.training.ranker.scorers import Choice, fit_scorer, softmax_loss


@pytest.mark.parametrize("golds", [*itertools.product([0.0, 1.0], repeat=3)])
def test_the_loss_is_that_of_one_softmax_with_no_answer(golds):
    scores = torch.randn(4) * 3
    right = sum(math.exp(score) for score, gold in zip(scores, golds, strict=False) if gold) or 1
    loss = softmax_loss(scores, torch.tensor([0, 0, 0, 1]), torch.tensor([*golds, 1.0])[:, None], none_competes=True)
    assert loss[0].item() == pytest.approx(-math.log(right / (1 + scores[:3].exp().sum())), abs=1e-5)


@pytest.mark.parametrize("hidden", [0, 4])
def test_a_scorer_recovers_known_probabilities_from_unscaled_features(tmp_path, hidden):
    rng = np.random.default_rng(0)
    inputs = rng.normal([50, 0], [10, 1], (4000, 2))
    truth = np.array([sigmoid(0.1 * (a - 50) - b) for a, b in inputs])
    choices = [Choice(row[None], [np.array([rng.random() < p])]) for row, p in zip(inputs, truth, strict=True)]
    save_scorers({"s": fit_scorer(["a", "b"], choices, none_competes=True, hidden=hidden)}, tmp_path / "weights.json")
    scores = load_scorers(tmp_path / "weights.json")["s"]({"a": inputs[:, 0], "b": inputs[:, 1]})
    assert np.abs([*map(sigmoid, scores)] - truth).mean() < 0.025


def test_weights_of_a_later_format_are_refused(tmp_path):
    (tmp_path / "weights.json").write_text(json.dumps({"version": 99}))
    with pytest.raises(ValueError, match="format 99"):
        load_scorers(tmp_path / "weights.json")


def test_fitting_from_nothing_learns_to_find_the_sentence(skt_checkpoint, gnr_parts, monkeypatch):
    def scene(row):
        start, text = row["answers"]["answer_start"], row["answers"]["text"]
        evidence = [{"document": "a", "start": own, "end": own + 3} for own in start]
        turn = AskedTurn(user=row["question"], evidence=evidence, answers=text)
        return Scene("short", {"a": row["context"], "b": "The fox is red."}, [[(turn, False), (turn, True)]])

    models = {"model": hf_kgd.load(skt_checkpoint), "reader": make_pipeline("transformer", gnr_parts)}
    scenes = [*map(scene, make_rows(30, unanswerable=0.3))]
    fitted = fit_ranker(scenes, {"short": [own.conversations[0][0][0] for own in scenes]}, **models)
    shipped = {name: own for name, own in load_scorers().items() if not name.startswith("answerable")}
    assert all([*fitted[name].linear] == [*own.linear] for name, own in shipped.items())

    monkeypatch.setattr("hf_kgd.assistant.assistant.load_scorers", lambda: fitted)
    for row in make_rows(10, seed=1, unanswerable=0.3):
        reply = hf_kgd.Assistant.from_texts({"a": row["context"], "b": "The fox is red."}, **models).reply(
            row["question"]
        )
        assert [row["question"].split()[2] in own["text"] for own in reply["sources"]] == [True] * len(
            row["answers"]["text"]
        )


def test_taking_paragraphs_out_makes_each_question_unanswerable_once():
    documents = {"a.md": "# A\n\nOne\nis here.\n\nTwo is here.\n", "b.md": "# B\n\nThree is here."}
    places = {"One": "a.md", "Two": "a.md", "Three": "b.md"}
    turns = [
        AskedTurn(user=word, evidence=[{"document": name, "start": (at := documents[name].index(word)), "end": at + 3}])
        for word, name in places.items()
    ]
    folds = without_paragraphs(AskingRow(documents=documents, conversations=[[turn] for turn in turns]))
    assert [(fold.conversations, fold.documents) for fold in folds] == [
        ([[AskedTurn(user="One", evidence=[])]], documents | {"a.md": "# A\n\nTwo is here.\n"}),
        ([[AskedTurn(user="Two", evidence=[])]], documents | {"a.md": "# A\n\nOne\nis here.\n\n"}),
        ([[AskedTurn(user="Three", evidence=[])]], {"a.md": documents["a.md"]}),
    ]


def test_the_multilingual_fit_gives_the_scorers_that_are_shipped(skt_checkpoint):
    rows = [row for _, row in read_asking_rows(Path(__file__).parents[2] / "recipes/data/other-languages.jsonl")]
    scenes = [Scene("short", row.documents, spliced(row, [], random.Random(0))) for row in (rows[0], rows[-1])]
    fitted = fit_multilingual_ranker(scenes, hf_kgd.load(skt_checkpoint), load_scorers())
    shipped = load_scorers(MULTILINGUAL_WEIGHTS_FILE)
    assert {name: [*own.linear] for name, own in fitted.items()} == {
        name: [*own.linear] for name, own in shipped.items()
    }
    assert fitted["sentence_prior"].linear["is_code"] == pytest.approx(
        load_scorers()["sentence_prior"].linear["is_code"]
    )
