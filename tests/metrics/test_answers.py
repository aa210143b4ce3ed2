import gzip
import json
import re
import string

import evaluate
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_kgd.data.squad import read_questions
from hf_kgd.metrics import answer_exact_match, answer_f1, module_path, squad_scores
from hf_kgd.training.gnr.evaluation import score


@pytest.fixture(scope="module")
def module():
    return evaluate.load(module_path("squad"))


@pytest.mark.parametrize(
    ("prediction", "answers", "exact", "f1"),
    [
        ("the U.S. Navy", ["US  navy"], 100, 100),
        ("red red fox", ["red fox den", "hen"], 0, 200 / 3),
        ("theory", ["ory"], 0, 0),
        ("", ["fox"], 0, 0),
        ("", [], 100, 100),
        ("fox", [], 0, 0),
        ("", ["."], 100, 100),
        ("A!", ["the", "?"], 100, 100),
        ("fox", ["."], 0, 0),
        ("", [".", "fox"], 0, 0),
        (".", [".", "fox"], 0, 0),
        ("fox", [".", "red fox"], 0, 200 / 3),
    ],
)
def test_one_answer(prediction, answers, exact, f1):
    assert (answer_exact_match(prediction, answers), answer_f1(prediction, answers)) == pytest.approx((exact, f1))


@given(st.text("abthe .", max_size=12), st.text("abthe .", max_size=12))
def test_f1_is_symmetric_and_bounded(one, other):
    assert answer_f1(one, [one]) == answer_exact_match(one, [one]) == 100
    assert 0 <= answer_f1(one, [other]) == pytest.approx(answer_f1(other, [one]))
    assert answer_f1(one, [other]) <= 100


def by_definition(prediction, answers, version):
    """One question's exact match and F1, by counting."""

    def words(text):
        text = "".join(letter for letter in text.lower() if letter not in string.punctuation)
        return [word for word in re.findall(r"\S+", text) if word not in ("a", "an", "the")]

    def f1(one, other):
        if not one or not other:
            return version == "2.0" and one == other
        return 2 * sum(min(one.count(word), other.count(word)) for word in {*one}) / (len(one) + len(other))

    predicted, golds = words(prediction), [*map(words, answers)]
    golds = golds if version == "1.1" else [*filter(None, golds)] or [[]]
    return {"exact_match": 100 * (predicted in golds), "f1": 100 * max(f1(predicted, gold) for gold in golds)}


TEXTS = st.lists(st.sampled_from(["The", "a", ".", "fox", "Fox!", "hen"]), max_size=3).map(" ".join)


@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3), st.sampled_from(["1.1", "2.0"]))
def test_each_version_follows_its_own_rules(prediction, answers, version):
    assert squad_scores([prediction], [answers], version) == pytest.approx(by_definition(prediction, answers, version))


def test_data_in_which_every_question_has_an_answer_is_scored_as_v1_1(module):
    rows = [{"id": "1", "answers": {"text": [".", "fox"]}}, {"id": "2", "answers": {"text": []}}]
    assert module.compute(predictions={"1": "."}, references=rows[:1], version="1.1") == {"exact_match": 100, "f1": 0}
    assert score([{"answer": "."}], rows[:1])["exact_match"] == 100
    assert score([{"answer": "."}, {"answer": "hen"}], rows)["exact_match"] == 0


def test_misshapen_input_is_refused():
    with pytest.raises(ValueError, match="no unanswerable questions"):
        squad_scores([""], [[]], version="1.1")
    with pytest.raises(ValueError, match="version must be"):
        squad_scores([""], [[]], version="1")
    with pytest.raises(ValueError, match="must be a list"):
        answer_f1("fox", "fox")
    with pytest.raises(ValueError, match="1 predictions for 2 questions"):
        squad_scores(["fox"], [["fox"], ["hen"]])


def test_the_module_matches_by_id(module):
    references = [{"id": key, "answers": {"text": [key], "answer_start": [0]}} for key in ("fox", "hen")]
    assert module.compute(predictions={"hen": "Hen", "a": "", "b": ""}, references=references)["f1"] == 50
    module.add_batch(predictions=[{"id": key, "prediction_text": key} for key in ("hen", "fox")], references=references)
    assert module.compute() == {"exact_match": 100, "f1": 100}


def test_the_module_drops_gold_answers_without_words(module):
    golds = {"only": ["."], "mixed": [".", "fox"], "none": []}
    references = [{"id": key, "answers": {"text": texts}} for key, texts in golds.items()]
    predictions = [{"id": key, "prediction_text": "", "no_answer_probability": 1.0} for key in golds]
    assert module.compute(predictions=predictions, references=references) == {"exact_match": 200 / 3, "f1": 200 / 3}


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "exact", "f1"),
    [
        ("bert-ensemble", 86.20624408703878, 92.19557978351145),
        ("logistic-regression", 40.14191106906339, 50.98153647324461),
    ],
)
def test_the_official_scores_to_the_last_digit(module, data_folder, name, exact, f1):
    folder = data_folder / "qa"
    predictions = json.loads(gzip.decompress((folder / f"predictions-{name}.json.gz").read_bytes()))
    rows = read_questions(folder / "squad-dev.json.gz")
    scores = module.compute(predictions=predictions, references=rows, version="1.1")
    assert scores == module.compute(predictions=predictions, references=rows) == {"exact_match": exact, "f1": f1}
