import json
from collections import Counter

import pytest

from hf_kgd.errors import InputError
from hf_kgd.experiments.ratings.reading import read_ratings
from hf_kgd.serving.ratings.errors import OutOfDateError
from hf_kgd.serving.ratings.topics import Topics


def talk(chats, rater, turns):
    chats.start(rater, chats.state(rater)["topics"][0])
    chat = chats.state(rater)["chat"]
    for turn in range(len(chat["turns"]) + 1, turns + 1):
        chats.say(rater, chat["id"], turn, f"Line {turn}")
    return chats.state(rater)["chat"]


def test_a_chat_is_scored_after_three_turns_and_ends_at_five(study):
    chats = study.chats()
    with pytest.raises(InputError, match="at least 3 turns"):
        chats.rate("ann", talk(chats, "ann", 2)["id"], 5)
    with pytest.raises(InputError, match="at most 5 turns"):
        talk(chats, "ann", 6)
    chat = chats.state("ann")["chat"]
    assert "secret" not in json.dumps(chats.state("ann"))
    chats.rate("ann", chat["id"], 5)
    [rating] = read_ratings(study.output)
    assert (rating.rater, rating.aspect, rating.score, rating.scale) == ("ann", "conversation", 5, (1, 5))
    assert json.loads(rating.text) == {"topic": chat["topic"], "turns": chat["turns"]}


def test_models_are_balanced_over_all_raters_and_for_each(study):
    chats = study.chats()
    for _ in range(3):
        for rater, chat in [(rater, talk(chats, rater, 3)) for rater in "abc"]:
            chats.rate(rater, chat["id"], study.score_of(chat["turns"][0]["response"]))
    ratings = read_ratings(study.output)
    found = Counter((own.system, own.score) for own in ratings)
    assert found == {("secret-one", 1): 3, ("secret-two", 2): 3, ("secret-three", 3): 3}
    assert len({own.system for own in ratings if own.rater == "a"}) == 3


def test_an_open_chat_goes_on_with_its_model_after_a_restart(study):
    before = talk(study.chats(), "ann", 2)
    after = talk(study.chats(), "ann", 3)
    assert after["turns"][:2] == before["turns"]
    assert len({study.score_of(turn["response"]) for turn in after["turns"]}) == 1
    assert study.chats([]).state("ann")["chat"] is None


def test_a_repeated_step_counts_once(study):
    chats = study.chats()
    chat = talk(chats, "ann", 3)
    chats.say("ann", chat["id"], 3, "Line 3")
    with pytest.raises(OutOfDateError):
        chats.say("ann", chat["id"], 3, "From another window")
    assert (chats.state("ann")["chat"], len(study.heard)) == (chat, 3)
    open_chats = study.output.with_name("ratings-open-chats.json")
    content = open_chats.read_bytes()
    chats.rate("ann", chat["id"], 1)
    assert not open_chats.exists()
    open_chats.write_bytes(content)  # As after a crash between the two writes.
    for again in (chats, study.chats()):
        again.rate("ann", chat["id"], 2)
        assert again.state("ann")["chat"] is None
    assert [own.score for own in read_ratings(study.output)] == [1]


@pytest.mark.parametrize(("content", "message"), [("{", "is damaged"), ('{"format_version": 2}', "Upgrade hf-kgd")])
def test_open_chats_that_cannot_be_read_are_named(study, content, message):
    study.output.with_name("ratings-open-chats.json").write_text(content)
    with pytest.raises(InputError, match=message):
        study.chats()


def test_a_model_hears_the_topic_and_the_whole_chat(study):
    chat = talk(study.chats(), "ann", 2)
    first, second = study.heard[-1]["turns"]
    assert study.heard[-1]["topic"] == first["knowledge"][0]["title"] == chat["topic"]
    assert (first["response"], second["user"]) == (chat["turns"][0]["response"], "Line 2")
    assert "response" not in second


def test_a_pool_is_the_topics_passage_and_what_the_utterances_retrieve(study):
    pool = Topics(study.rows).pool("Tides", ["Do they eat mice?", "", "the moon", "?!"])
    assert [sentence["title"] for sentence in pool] == ["Tides", "Owls", "Owls"]


def test_rows_without_titles_keep_their_pool_and_need_a_topic(study, tmp_path):
    row = {"turns": [{"user": "Hi", "response": "Hello", "knowledge": ["Snow is white."]}]}
    with pytest.raises(InputError, match="has no topics"):
        Topics(study.write_rows(tmp_path / "own.jsonl", [row]))
    topics = Topics(study.write_rows(tmp_path / "own.jsonl", [row | {"topic": "Snow"}]))
    assert topics.pool("Snow", ["snow"]) == [{"title": "", "text": "Snow is white."}]
