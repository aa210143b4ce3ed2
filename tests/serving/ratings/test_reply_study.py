import csv
import json
from collections import Counter

import pytest

from hf_kgd.errors import InputError
from hf_kgd.experiments.ratings.collected import EMPTY_FILE
from hf_kgd.experiments.ratings.reading import read_ratings
from hf_kgd.serving.ratings.errors import OutOfDateError
from hf_kgd.serving.ratings.log import open_log


@pytest.fixture
def rate(study):
    def rate(replies, rater, item=None):
        item = item or replies.state(rater)["item"]
        scores = [{"engagingness": study.score_of(reply), "knowledgeability": 2} for reply in item["replies"]]
        replies.rate(rater, item["token"], scores)
        return item

    return rate


def test_each_score_reaches_the_system_whose_reply_it_was(study, rate):
    replies = study.replies(with_human=True)
    for _ in range(8):
        rate(replies, "ann")
    assert replies.state("ann") == {"mode": "replies", "done": 8, "total": 8, "item": None}
    found = Counter((own.system, own.score) for own in read_ratings(study.output) if own.aspect == "engagingness")
    assert found == {("secret-one", 1): 8, ("secret-two", 2): 8, ("secret-three", 3): 8, ("human", 4): 8}


def test_a_context_ends_before_the_reply(study, rate):
    replies = study.replies()
    contexts = [rate(replies, "ann")["context"] for _ in range(8)]
    assert [{"user": "Owls? 1", "response": "A person on Owls 1"}, {"user": "Owls? 2"}] in contexts


def test_what_a_rater_sees_does_not_depend_on_the_systems_names_or_order(study):
    renamed = dict(zip("abc", reversed(study.files.values()), strict=True))
    assert study.replies().state("ann") == study.replies(files=renamed).state("ann")


def test_each_system_is_shown_first_as_often(study):
    replies = study.replies()
    firsts = Counter(study.score_of(replies.state(f"rater {n}")["item"]["replies"][0]) for n in range(600))
    assert sorted(firsts.values()) == pytest.approx([200] * 3, abs=35)


def test_raters_fill_the_items_evenly(study, rate):
    replies = study.replies()
    for number in range(24):
        rate(replies, f"rater {number}")
    rated = {(own.item, own.rater) for own in read_ratings(study.output)}
    assert [*Counter(item for item, _ in rated).values()] == [3] * 8


def test_equal_replies_are_shown_once_and_scored_alike(study, rate):
    replies = study.replies(files=dict.fromkeys("ab", study.files["secret-two"]))
    assert len(rate(replies, "ann")["replies"]) == 1
    assert [(own.system, own.score) for own in read_ratings(study.output)] == [("a", 2), ("a", 2), ("b", 2), ("b", 2)]


def test_a_repeated_submit_counts_once_even_after_a_restart(study, rate):
    replies = study.replies()
    item, content = rate(replies, "=Ann, 007"), study.output.read_bytes()
    for again in (replies, study.replies()):
        rate(again, "=Ann, 007", item)
        assert again.state("=Ann, 007")["done"] == 1
    assert study.output.read_bytes() == content


def test_no_cell_is_a_formula_and_each_reads_back(study, rate):
    rate(study.replies(files={"007": study.files["secret-two"], "'x": study.files["secret-three"]}), "@ann")
    rows = [*csv.DictReader(study.output.read_text("utf-8-sig").splitlines())]
    assert [rows[0][name][:4] for name in ("system", "rater", "text")] == ["'007", "'@an", "'=Fa"]
    found = {(own.system, own.rater, own.text[:5]) for own in read_ratings(study.output)}
    assert found == {("007", "@ann", "=Fair"), ("'x", "@ann", "Güd, ")}


def test_a_file_torn_at_any_byte_loses_only_its_last_line(study, rate, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    item = rate(study.replies(1), "ann")
    content, ratings = study.output.read_bytes(), read_ratings(study.output)
    start = len(b"".join(content.splitlines(keepends=True)[:-1]))
    for end in [*range(start - 3, len(content)), len(EMPTY_FILE) + 5]:
        study.output.write_bytes(content[:end])
        if whole := content[: end + 2].count(b"\n") - 1:  # A line is whole without its CR and LF.
            assert read_ratings(study.output) == ratings[:whole]
        replies = study.replies(1)
        assert replies.state("ann")["done"] == (whole == len(ratings))
        rate(replies, "ann", item)
        assert read_ratings(study.output) == ratings


def test_a_failed_write_counts_for_nothing(study, rate, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    replies = study.replies()
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("os.fsync", full)
        rate(replies, "ann")
    assert (replies.state("ann")["done"], study.output.read_bytes()) == (0, EMPTY_FILE)
    rate(replies, "ann")
    assert len(read_ratings(study.output)) == 6


def test_a_study_can_grow_but_not_change_its_replies(study, rate):
    item = rate(study.replies(2), "ann")
    assert study.replies(8).state("ann")["done"] == 1
    with pytest.raises(OutOfDateError):
        rate(study.replies(with_human=True), "bob", item)
    with pytest.raises(InputError, match="another reply of secret-one"):
        study.replies(files={"secret-one": study.files["secret-two"]})
    with pytest.raises(InputError, match="another kind"):
        study.chats()


def test_a_file_that_is_not_ours_is_left_alone(study):
    study.output.write_text("system,rater,score\na,b,1")
    with pytest.raises(OSError, match="Give --output a new file"):
        study.replies()
    assert study.output.read_text() == "system,rater,score\na,b,1"


def test_one_file_has_one_server(study):
    with open_log(study.output), pytest.raises(InputError, match="Another ratings collect"), open_log(study.output):
        pass


def test_predictions_of_fewer_rows_narrow_the_sample(study, tmp_path):
    short = study.write_rows(tmp_path / "short.jsonl", [{"id": "owls", "turn": 2, "response": ""}])
    state = study.replies(files=study.files | {"short": short}).state("ann")
    assert state["total"] == 1 and "" in state["item"]["replies"]
    assert "secret" not in json.dumps(state)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": "owls", "answer": "x"}], 'row 1 needs an "id", a "turn" and a "response"'),
        ([{"id": "owls", "turn": 3, "response": "x"}], "has no dialogue owls, turn 3"),
        ([{"id": "owls", "turn": 1, "response": "x"}] * 2, "row 2 is a second reply"),
    ],
)
def test_predictions_that_do_not_fit_the_rows_are_refused(study, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        study.replies(files={"odd": study.write_rows(tmp_path / "odd.jsonl", rows)})
