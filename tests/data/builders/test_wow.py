import pytest
import yaml
from built_data import build, manifest, splits
from hypothesis import given
from hypothesis import strategies as st
from official_layouts import SKIING, apprentice, conversation, wizard, write_json

from hf_kgd.data.builders.wow import Conversation, wizard_turns
from hf_kgd.data.dialogues import read_dialogues

OFFICIAL_FILES = {
    "train.json": "train",
    "valid_random_split.json": "validation_seen",
    "valid_topic_split.json": "validation_unseen",
    "test_random_split.json": "test_seen",
    "test_topic_split.json": "test_unseen",
}


def turns_of(*utterances, **options):
    return wizard_turns(Conversation.model_validate(conversation(*utterances)), **options)


def test_a_pool_is_the_topic_then_the_apprentices_passages_then_the_wizards_previous_ones():
    first, second = turns_of(
        wizard("I ski.", SKIING[0], Wax=["Wax helps."], Snow=["A later copy."]),
        apprentice("On what?", Snow=["Snow is ice."], Skiing=["Another copy."]),
        wizard("On waxed skis.", "Wax helps.", "Wax", Leak=["Found by the reply."]),
    )
    assert (first["user"], first["labels"], len(first["knowledge"])) == ("", [0], 2)
    assert [entry["text"] for entry in second["knowledge"]] == [*SKIING, "Snow is ice.", "Wax helps."]
    assert (second["user"], second["response"], second["labels"]) == ("On what?", "On waxed skis.", [3])


@given(st.lists(st.booleans(), min_size=1, max_size=8))
def test_nothing_retrieved_from_a_reply_enters_its_pool_even_as_the_gold(is_wizard):
    utterances = [
        wizard(f"line {n}", f"of line {n}", **{f"T{n}": [f"of line {n}"]}) if speaks else apprentice(f"line {n}")
        for n, speaks in enumerate(is_wizard)
    ]
    turns = turns_of(*utterances)
    assert len(turns) == sum(is_wizard)
    for turn in turns:
        assert f"of {turn['response']}" not in [entry["text"] for entry in turn["knowledge"]]
        assert turn["labels"] == []


@pytest.mark.parametrize("sentence", [None, "no_passages_used"])
def test_no_knowledge_is_a_label_and_not_an_entry(sentence):
    [turn] = turns_of(wizard("Hello.", sentence))
    assert (turn["labels"], len(turn["knowledge"])) == ([-1], 2)


def test_a_sentence_in_two_passages_is_right_in_both():
    [turn] = turns_of(apprentice("Hi", Ski=[SKIING[1]]), wizard("Wood.", SKIING[1], "Ski"))
    assert turn["labels"] == [2, 1]


@pytest.mark.parametrize(("length", "wizard_opens"), [(9, True), (10, True), (9, False), (10, False)])
def test_parlais_counts_drop_the_last_turn_only_when_the_wizard_opens(length, wizard_opens):
    utterances = [wizard("a") if (n % 2 == 0) == wizard_opens else apprentice("b") for n in range(length)]
    assert len(turns_of(*utterances)) == (length + wizard_opens) // 2
    assert len(turns_of(*utterances, parlai_turns=True)) == (length - wizard_opens) // 2


def test_the_official_folder_gives_five_splits_that_the_trainer_reads(tmp_path):
    for size, name in enumerate([*OFFICIAL_FILES, "data.json", "topic_splits.json"], 1):
        write_json(tmp_path / "source" / name, [conversation()] * size)
    assert build("wow", tmp_path / "source", tmp_path / "built") == 0
    sizes = {split: len(rows) for split, rows in splits(tmp_path / "built").items()}
    assert sizes == {split: size for size, split in enumerate(OFFICIAL_FILES.values(), 1)}
    [(row_id, [turn]), *_] = read_dialogues(f"{tmp_path / 'built'}:test_unseen")
    assert (row_id, turn.knowledge[turn.labels[0]]) == ("test_unseen-1", ("Skiing", SKIING[1]))


@pytest.mark.real_data
def test_pools_and_golds_agree_with_parlai(data_folder, tmp_path):
    assert build("wow", data_folder / "formats/wow-train-sample.json", tmp_path, "--parlai-turns") == 0
    turns = [turn for row in splits(tmp_path)["train"] for turn in row["turns"]]
    acts = yaml.safe_load((data_folder / "formats/wow-train-sample-expected.yml").read_text())["acts"]
    assert len(acts) == 5
    for turn, [act] in zip(turns[:5], acts, strict=True):
        pool = [f"{entry['title']} __knowledge__ {entry['text']}" for entry in turn["knowledge"]]
        assert pool == act["knowledge"].splitlines()[1:]
        assert [pool[label] for label in turn["labels"]] == [f"{act['title']} __knowledge__ {act['checked_sentence']}"]
        assert [turn["response"]] == act["labels"]
    assert manifest(tmp_path)["splits"]["train"]["unlabelled"] == 0
