import json

import pytest
from datasets import Dataset

from hf_kgd.data.squad import check_questions, read_questions, repair_offsets
from hf_kgd.errors import InputError

CONTEXT = "Ada met Ada Voss in Oslo."


def row(text="Oslo", start=20, **changes):
    answers = {"text": [text], "answer_start": [start]}
    return {"id": "q7", "question": "Where?", "context": CONTEXT, "answers": answers, **changes}


def nested(**changes):
    first = {"id": 1, "question": "Why?", "answers": [], "is_impossible": True}
    second = {"id": "q7", "question": "Where?", "answers": [{"text": "Oslo", "answer_start": 20}], **changes}
    return {"data": [{"paragraphs": [{"context": "Rain.", "qas": [first]}, {"context": CONTEXT, "qas": [second]}]}]}


def read(tmp_path, content, **options):
    (tmp_path / "a.json").write_text(json.dumps(content, indent=1))
    return [
        {k: v for k, v in found.items() if k != "place"} for found in read_questions(tmp_path / "a.json", **options)
    ]


def test_every_layout_gives_the_same_rows(tmp_path):
    rows = [{"id": "1", "question": "Why?", "context": "Rain.", "answers": {"text": [], "answer_start": []}}, row()]
    assert read(tmp_path, nested()) == read(tmp_path, rows) == read(tmp_path, {"data": rows}) == rows
    Dataset.from_list(rows).to_parquet(tmp_path / "a.parquet")
    assert [found["answers"] for found in read_questions(tmp_path / "a.parquet")] == [r["answers"] for r in rows]


def test_whole_articles_move_the_offsets(tmp_path):
    assert read(tmp_path, nested(), whole_articles=True)[1] == row(start=27, context=f"Rain.\n\n{CONTEXT}")


def test_offsets_are_mended_to_the_nearest_occurrence_and_counted(caplog):
    rows = [row("Ada", 8), row("Ada", 10), row("Ada", 2), row(" Oslo", 19), row("Oslo", None), row("Oslo", -5)]
    mended = repair_offsets(check_questions(rows, "rows"))
    assert [found["answers"]["answer_start"] for found in mended] == [[8], [8], [0], [20], [20], [20]]
    assert "Mended 4 of 6" in caplog.text


def test_an_answer_is_found_across_other_white_space():
    [mended] = repair_offsets(check_questions([row("Ada Voss", 0, context="By Ada\r\nVoss.")], "rows"))
    assert mended["answers"] == {"text": ["Ada\r\nVoss"], "answer_start": [3]}


def test_a_mended_offset_prefers_a_whole_word():
    [mended] = repair_offsets(check_questions([row("12", 5, context="In 1912 a 12 m boat sank.")], "rows"))
    assert mended["answers"]["answer_start"] == [5]  # an exact offset is trusted
    [mended] = repair_offsets(check_questions([row("12", 7, context="In 1912 a 12 m boat sank.")], "rows"))
    assert mended["answers"]["answer_start"] == [10]


def test_an_answer_that_is_not_in_its_context_is_reported_by_id():
    with pytest.raises(InputError, match=r"rows, row 2: the answer 'Rome' of id q7 is not in .* 1 more: q8"):
        repair_offsets(check_questions([row(), row("Rome"), row(" ", id="q8")], "rows"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([row(), row(question=" ")], "row 2, id q7: The question is empty"),
        ([row(context=None)], '"context" is missing'),
        ([row(answers="Oslo")], '"answers" must look like'),
        ([row(start="early")], '"answers" must look like'),
        (["Where?"], "must be an object"),
        (nested(question=5), "article 1, paragraph 2, id q7: The question must be a string"),
        (nested(answers=["Oslo"]), "article 1, paragraph 2"),
        ({"data": [{"title": "Oslo"}]}, 'article 1: "paragraphs" is missing'),
        ({"data": 3}, "not the SQuAD layout"),
        ({"data": []}, "holds no questions"),
    ],
)
def test_bad_rows_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.real_data
def test_covid_qas_offsets_are_mended(data_folder, caplog):
    rows = repair_offsets(read_questions(data_folder / "qa/covid-qa.json.gz"))
    assert all(row["context"].startswith(row["answers"]["text"][0], row["answers"]["answer_start"][0]) for row in rows)
    assert "Mended 234 of 1,380" in caplog.text
