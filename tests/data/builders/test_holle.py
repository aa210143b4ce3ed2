import gzip
import json
import shutil

import pytest
from built_data import build, error, manifest, splits
from hypothesis import given
from hypothesis import strategies as st
from official_layouts import chat, write_json

from hf_kgd.data.builders.holle import Chat, chat_turns
from hf_kgd.data.builders.holle_pool import PLOT, Entry, Pool, sentences


def turns_of(record):
    return chat_turns(Chat.model_validate(record), {})


def golds(turn):
    return [turn["knowledge"][label]["text"] if label >= 0 else None for label in turn["labels"]]


@pytest.mark.parametrize(
    ("span", "document", "expected"),
    [
        ("keeps a lighthouse", 0, ["Mara keeps a lighthouse."]),
        ("  A STORM, comes", 0, ["A storm comes."]),
        ("eeps a light", 0, ["Mara keeps a lighthouse."]),
        ("comes. The lamp fails. She", 0, ["A storm comes.", "The lamp fails.", "She rows out on her honeymoon."]),
        ("The lamp fails", 0, ["The lamp fails."]),
        ("The lamp fails", 1, ["The lamp fails to shine for me."]),
        ("Moon", 3, ["Moon"]),
        ("Moon", 2, ["Better than Moon, I think."]),
        (2011, 3, ["2011"]),
        ("1200", 3, ["1200"]),
        ("so loud", 0, ["So loud!"]),
        ("her honeymoon. A slow", 0, ["A slow film."]),
        ("she rowed out alone", 0, ["She rows out on her honeymoon."]),
        ("zebras", 0, []),
        ("", 4, [None]),
        ("I never saw the film", 4, [None]),
    ],
)
def test_a_span_becomes_sentence_labels(span, document, expected):
    [turn] = turns_of(chat(("Yes.", span, document)))
    assert golds(turn) == expected


@given(st.data())
def test_any_stretch_of_the_plot_is_held_by_its_labels_and_leaves_the_pool_alone(data):
    words = chat()["documents"]["plot"].split()
    start = data.draw(st.integers(0, len(words) - 1))
    span = " ".join(words[start : data.draw(st.integers(start + 1, len(words)))])
    turn, without = turns_of(chat((span, span, 0), ("No idea.", "", 4)))
    assert span.lower() in " ".join(golds(turn)).lower()
    assert turn["knowledge"] == without["knowledge"] == turns_of(chat())[0]["knowledge"]


@pytest.mark.parametrize("table", [{}, None, {"box_office": float("nan"), "awards": ["", None]}])
def test_an_incomplete_fact_table_adds_nothing(table):
    record = chat()
    record["documents"]["fact_table"] = table
    assert turns_of(record)[0]["knowledge"][-1] == {"title": "The Lamp: comments", "text": "Better than Moon, I think."}


def test_an_odd_chats_last_line_is_counted_and_not_doubled(tmp_path):
    record = chat()
    record["chat"].append("Bye.")
    assert build("holle", write_json(tmp_path / "chats.json", [record]), tmp_path / "built") == 0
    assert len(splits(tmp_path / "built")["train"][0]["turns"]) == 1
    assert manifest(tmp_path / "built")["splits"]["train"]["unanswered_last_lines"] == 1


def test_references_join_their_turn_by_position_even_after_a_skipped_chat(tmp_path):
    second = chat(("Hello.", "", 4), ("It is like Moon.", "Moon", 3), chat_id="c2")
    for name, chats in {"train_data": [chat()], "dev_data": [chat()], "test_data": [{}, second]}.items():
        write_json(tmp_path / f"source/{name}.json", chats)
    replies = {"responses": ["It is like Moon.", "It won in 2011.", "It won ."], "spans": ["Moon", 2011, ""]}
    write_json(tmp_path / "source/multi_reference_test.json", {"ts_1_1": replies, "ts_1_2": replies})
    assert build("holle", tmp_path / "source", tmp_path / "built", "--skip-bad-records") == 0
    built = splits(tmp_path / "built")
    assert list(built) == ["train", "validation", "test", "test_multi_reference"]
    single, multi = (built[split][0]["turns"][1] for split in ("test", "test_multi_reference"))
    assert (golds(single), single["references"]) == (["Moon"], [])
    assert (golds(multi), multi["references"]) == (["Moon", "2011"], ["It won in 2011.", "It won ."])
    assert [entry["record"] for entry in manifest(tmp_path / "built")["skipped"]] == ["record 1", "ts_1_2"]


def test_without_its_files_it_says_where_to_get_them(tmp_path, capsys):
    assert build("holle", None, tmp_path / "built") == 1
    assert "github.com/nikitacs16/Holl-E" in error(capsys)
    assert build("holle", write_json(tmp_path / "multi_reference_test.json", {}), tmp_path / "built") == 1
    assert "Put test_data.json beside it" in error(capsys)


@pytest.mark.real_data
def test_real_spans_are_found_in_the_replies_that_quote_them(data_folder):
    with gzip.open(data_folder / "formats/holle-multi-reference-test.json.gz") as file:
        pairs = [pair for own in json.load(file).values() for pair in zip(own["spans"], own["responses"], strict=True)]
    found = [
        Pool(Entry(PLOT, "plot", text) for text in sentences(reply)).covering(str(span), reply)
        for span, reply in pairs
        if str(span).strip()
    ]
    assert sum(map(bool, found)) / len(found) > 0.99


@pytest.mark.real_data
def test_every_real_reference_reaches_its_turn(data_folder, tmp_path):
    (tmp_path / "source").mkdir()
    real = shutil.copy(data_folder / "formats/holle-multi-reference-test.json.gz", tmp_path / "source")
    with gzip.open(real) as file:
        table = json.load(file)
    chats = []
    for index in range(913):
        own = [table[key] for turn in range(8) if (key := f"ts_{index}_{turn}") in table]
        chats.append(chat(*((entry["responses"][0], entry["spans"][0], 2) for entry in own)))
        chats[-1]["documents"]["comments"] = [span for entry in own for span in entry["spans"]]
    write_json(tmp_path / "source/test_data.json", chats)
    assert build("holle", tmp_path / "source", tmp_path / "built") == 0
    rows = splits(tmp_path / "built")["test_multi_reference"]
    turns = {f"ts_{index}_{n}": turn for index, row in enumerate(rows) for n, turn in enumerate(row["turns"])}
    assert turns.keys() == table.keys()
    for key, turn in turns.items():
        assert {turn["response"], *turn["references"]} - {""} == set(table[key]["responses"]) - {""}
        assert all(str(span) in str(golds(turn)) for span in table[key]["spans"] if isinstance(span, int))
    assert not manifest(tmp_path / "built")["skipped"]
