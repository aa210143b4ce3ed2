import numpy as np
import pytest
from datasets import Dataset
from tiny_gnr import QUESTION, STORY, make_pipeline, make_rows
from transformers import AutoTokenizer, BatchFeature

from hf_kgd.models.gnr import GNRProcessor


@pytest.fixture(scope="module")
def processor():
    return make_pipeline("bilstm", None).processor


def contents(batch):
    assert isinstance(batch, BatchFeature)
    batch = batch.to("cpu")
    return [(query.question, query.context.text) for query in batch["queries"]], batch["labels"].tolist()


def test_every_form_of_rows_gives_the_same_batch(processor):
    rows = make_rows(4, seed=1, unanswerable=0.5)
    data, expected, mapped = Dataset.from_list(rows), contents(processor(rows)), []
    data.map(lambda batch: mapped.append(processor(batch)), batched=True, new_fingerprint="read")
    by_name = processor(question=data["question"], context=data["context"], answers=data["answers"])
    for batch in processor(data), processor(data[:], return_tensors="pt"), processor(iter(rows)), by_name, *mapped:
        assert contents(batch) == expected
    assert contents(processor(data[0])) == contents(processor(rows[:1]))


@pytest.mark.parametrize(
    ("answers", "label"),
    [
        ({"text": ["Cape Town"], "answer_start": [13]}, [3, 4]),
        ({"text": ["lives"], "answer_start": [STORY.index("lives", 10) + 2]}, [8, 8]),
        ([{"text": "Cape Town", "answer_start": 13}, {"text": "Town", "answer_start": 18}], [3, 4]),
        ({"text": [], "answer_start": []}, [-1, -1]),
    ],
)
def test_a_label_is_the_first_and_last_word_of_the_nearest_occurrence(processor, answers, label):
    assert processor({"question": QUESTION, "context": STORY, "answers": answers})["labels"].tolist() == [label]


def test_rows_without_answers_have_no_labels_and_share_their_context(processor):
    batch = processor([{"question": "Who?", "context": STORY}, {"question": "Where?", "context": STORY}])
    assert list(batch) == ["queries"]
    assert batch["queries"][0].context is batch["queries"][1].context


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"question": QUESTION}, "Give a question and a context"),
        ({"question": QUESTION, "context": [STORY]}, "row 2: The context must be a string"),
        ({"question": QUESTION, "context": STORY}, "row 2: Only some rows"),
        ({"question": QUESTION, "context": STORY, "answers": "Oslo"}, 'row 2: "answers" must look like'),
        ({"question": QUESTION, "context": STORY, "answers": [{"text": "Bonn"}]}, "row 2: The answer 'Bonn' is not in"),
    ],
)
def test_a_bad_row_gets_a_clear_error(processor, second, message):
    with pytest.raises(ValueError, match=message):
        processor([*make_rows(1), second])


@pytest.mark.parametrize("part", [0, 1], ids=["bytes", "word pieces"])
def test_each_word_has_the_pieces_that_it_would_have_alone(part, gnr_parts):
    tokenizer, words = (
        AutoTokenizer.from_pretrained(gnr_parts[part]),
        ["Ada", "\u0301", "Zanzibar", "分", "lives", "\u0301"],
    )
    ids, starts = GNRProcessor(tokenizer).prepare(STORY).word_pieces(words)
    assert [own.tolist() for own in np.split(ids, starts[1:])] == tokenizer(words, add_special_tokens=False).input_ids
