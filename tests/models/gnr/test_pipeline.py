import unicodedata
from itertools import repeat

import pytest
from datasets import Dataset
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from tiny_gnr import QUESTION, READERS, STORY, make_pipeline, make_rows
from transformers.pipelines.pt_utils import KeyDataset, KeyPairDataset

from hf_kgd.models.gnr.document import split_words

AWKWARD = [
    "👩‍👩‍👧",
    "e\u0301",
    "分析机",
    "。",
    "\r\n",
    "\r\n\r\n",
    " ",
    ". ",
    "Ada",
    "</s>",
    "\x00",
    "\ud83d",
    "ﬁ",
    "İ",
]


@pytest.fixture(scope="module", params=READERS)
def pipe(request, gnr_parts):
    return make_pipeline(request.param, gnr_parts, short_text_words=10, window_tokens=64, learn_no_answer=True)


def spans(answers):
    return [(answer["start"], answer["end"]) for answer in answers]


@settings(max_examples=40)
@given(context=st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=30).map("".join))
@example(context="\u0301")
@example(context="👩‍👩‍👧" * 120)
def test_offsets_are_characters_of_the_callers_text(pipe, context):
    assume(split_words(context))
    answers = pipe(question=QUESTION, context=context, top_k=5)
    assert answers
    for answer in answers:
        assert answer["answer"] == context[answer["start"] : answer["end"]] != ""
        assert 0 <= answer["score"] <= 1


def test_top_k_gives_distinct_spans_best_first(pipe):
    answers = pipe(question=QUESTION, context=STORY, top_k=20)
    scores = [answer["score"] for answer in answers]
    assert len(set(spans(answers))) == 20
    assert scores == sorted(scores, reverse=True)
    assert answers[0] == pipe(question=QUESTION, context=STORY)
    assert len(pipe(question=QUESTION, context="Cape Town", top_k=20)) == 3


def test_beam_size_and_max_answer_len_bound_the_search(pipe):
    words = pipe(question=QUESTION, context=STORY, top_k=99, beam_size=99, max_answer_len=1)
    assert sorted(answer["answer"] for answer in words) == sorted(split_words(STORY))
    narrow = pipe(question=QUESTION, context=STORY, top_k=99, beam_size=1, max_answer_len=1)
    assert [answer["answer"] for answer in narrow].count(".") == 1


def test_no_answer_competes_only_when_asked_to(pipe):
    answers = pipe(question=QUESTION, context="Cape Town", top_k=9, handle_impossible_answer=True)
    assert sorted(spans(answers)) == [(0, 0), (0, 4), (0, 9), (5, 9)]
    assert sum(answer["score"] for answer in answers) == pytest.approx(1, abs=1e-5)


def test_batching_and_padding_change_nothing(pipe):
    rows = [*make_rows(3), {"question": "Where?", "context": "Oslo"}, {"question": QUESTION, "context": STORY * 2}]
    options = {"top_k": 3, "handle_impossible_answer": True}
    for together, row in zip(pipe(rows, batch_size=5, **options), rows, strict=True):
        assert together == [pytest.approx(answer, abs=1e-5) for answer in pipe(row, **options)]


def test_line_ends_and_unicode_forms_change_nothing(pipe):
    text = STORY.replace("Oslo", "Orléans")
    saved = unicodedata.normalize("NFD", text).replace(" in ", "\nin ").replace("\n", "\r\n")
    scores = [[answer["score"] for answer in pipe(QUESTION, context, top_k=5)] for context in (text, saved)]
    assert scores[0] == scores[1]


def test_a_text_without_punctuation_is_read_whole(pipe):
    context = " ".join(f"w{number}" for number in range(300))
    answers = pipe(question=QUESTION, context=context, top_k=600, beam_size=600, max_answer_len=2)
    assert len(answers) == 300 + 299


def test_every_form_of_input(pipe):
    row = {"question": QUESTION, "context": STORY}
    answer = pipe(**row)
    assert pipe(row) == pipe(QUESTION, STORY) == answer
    assert pipe([row]) == pipe(Dataset.from_list([row])) == [answer]
    assert pipe(question=[QUESTION], context=STORY) == pipe(question=QUESTION, context=[STORY]) == [answer]
    assert pipe([]) == []


def test_data_sets_and_their_batches_give_lists(pipe):
    data = Dataset.from_list([{**row, "context": STORY, "row": {**row, "context": STORY}} for row in make_rows(3)])
    expected = [pipe(row["question"], STORY) for row in data]
    assert pipe(data) == pipe(data[:]) == [*pipe(KeyDataset(data, "row"))] == expected
    assert [*pipe(KeyDataset(data, "question"), context=STORY)] == pipe(data["question"], data["context"]) == expected
    assert [*pipe(KeyPairDataset(data, "question", "context"))] == expected
    mapped = data.map(lambda batch: {"found": pipe(batch)}, batched=True, batch_size=2, new_fingerprint="answered")
    assert list(mapped["found"]) == expected


def test_a_generator_is_read_a_batch_at_a_time(pipe):
    rows, read = [*make_rows(4), {"question": "", "context": STORY}], []
    answers = pipe((read.append(row) or row for row in rows), batch_size=2)
    assert read == []
    assert next(answers) == pytest.approx(pipe(rows[0]), abs=1e-5)
    assert len(read) == 2
    with pytest.raises(ValueError, match="row 5: The question is empty"):
        list(answers)
    assert next(pipe(question=repeat(QUESTION), context=STORY)) == pipe(QUESTION, STORY)
    with pytest.raises(ValueError, match="differ in length"):
        list(pipe(question=iter([QUESTION]), context=[STORY] * 2))


def test_many_questions_prepare_a_text_once(pipe, monkeypatch):
    prepared, prepare = [], pipe.processor.prepare
    monkeypatch.setattr(pipe.processor, "prepare", lambda text: prepared.append(text) or prepare(text))
    pipe(question=["Who?", "Where?"] * 2, context=["Ada lives.", "Chen lives."] * 2)
    pipe(question="When?", context="Chen lives.")
    assert [text for text in prepared if isinstance(text, str)] == ["Ada lives.", "Chen lives."]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ({"question": " \n", "context": STORY}, "question is empty"),
        ({"question": QUESTION, "context": ""}, "context is empty"),
        ({"question": QUESTION, "context": "\u200b"}, "context is empty"),
        ({"question": QUESTION}, "Give a question and a context"),
        ({"question": QUESTION, "context": b"Oslo"}, "must be a string, not bytes"),
        ({"question": [QUESTION, ""], "context": STORY}, "row 2: The question is empty"),
        ({"question": [QUESTION], "context": [STORY] * 2}, "1 questions and 2 contexts"),
        ({"question": "why " * 600, "context": STORY}, "shorten it"),
        ({"question": QUESTION, "context": "a " * 5_000_001}, "10,000,002 characters"),
        ({"question": QUESTION, "context": STORY, "top_k": 0}, "top_k must be"),
    ],
)
def test_bad_input_gets_a_clear_error(pipe, call, message):
    with pytest.raises(ValueError, match=message):
        pipe(**call)


def test_a_question_longer_than_the_window_is_refused(gnr_parts):
    with pytest.raises(ValueError, match="this model takes 32"):
        make_pipeline("transformer", gnr_parts, window_tokens=64)(question="Where " * 70, context=STORY)
