import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_skt import build

from hf_kgd import SKTTrainer, SKTTrainingArguments
from hf_kgd.models.skt.dialogue_rows import Candidate, Turn
from hf_kgd.models.skt.replying import NO_ANSWER, grounded, quotation
from hf_kgd.training.skt.faithful_replies import faithful_turns
from hf_kgd.training.skt.lead_ins import turns_with_lead_ins
from hf_kgd.training.skt.swapped_replies import swapped_turns

POOL = (Candidate("Puffin", "Puffins nest in burrows on Marn."), Candidate("Puffin", "A puffin eats sand eels."))
CHAT = Turn("Hello", (), "I love my boat.", (-1,))


def learnt(line, reply, *earlier):
    return [turn.response for turn in turns_with_lead_ins([(*earlier, Turn(line, POOL, reply, (0,)))], 0.5)]


@pytest.mark.parametrize(
    ("line", "reply", "expected"),
    [
        ("I saw one.", "My aunt keeps two.", "I know that puffins nest in burrows on Marn."),
        ("Wow, cute!", "They are.", "I also know that puffins nest in burrows on Marn."),
        ("Birds are odd.", "True.", "I have read that puffins nest in burrows on Marn."),
        ("Have you seen one?", "No, never.", "I'm not sure, but I know that puffins nest in burrows on Marn."),
        ("Where do they nest?", "I think in holes.", "Puffins nest in burrows on Marn."),
        ("Tell me about puffins.", "I like them.", "Puffins nest in burrows on Marn."),
        ("", "I love puffins!", "Puffins nest in burrows on Marn."),
    ],
)
def test_chit_chat_becomes_a_lead_in_and_its_source(line, reply, expected):
    assert learnt(line, reply, CHAT) == [expected]


def test_a_target_keeps_its_asides_and_its_last_clause():
    fact = "Marn (an isle) has had a light on its west cape for years, which seals and otters visit."
    turn = Turn("I was there.", (Candidate("", f"However, {fact}"),), "I like Marn.", (0,))
    assert [new.response for new in turns_with_lead_ins([(turn,)], 0.7)] == [f"I know that {fact}"]


def test_an_order_is_learnt_without_a_lead_in():
    turn = Turn("I like it.", (Candidate("", "Add fresh lime."),), "I love lime.", (0,))
    assert [new.response for new in turns_with_lead_ins([(turn,)], 0.7)] == ["Add fresh lime."]


WORDS = ["However,", "The", "the", "Puffins", "Add", "nest", "is", "not", "(members only)", ",", "*.tmp", "30", "\n"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=8).map(lambda words: " ".join(words) + ".")


@given(SENTENCES, SENTENCES, st.sampled_from(["I saw one.", "Have you seen one?", "Wow!", "Where?"]), st.booleans())
def test_no_target_fails_the_check(source, reply, line, chats):
    turn = Turn(line, (Candidate("", source), *POOL), f"No, {reply}", (0,))
    for new in turns_with_lead_ins([(CHAT, turn) if chats else (turn,)], 0.1):
        assert not grounded(new.response, (new,), 0).endswith(quotation(source))


def test_an_acronym_keeps_its_capitals_after_a_lead_in():
    turn = Turn("I was there.", (Candidate("", "US is a short name."),), "Nice.", (0,))
    assert [new.response for new in turns_with_lead_ins([(CHAT, turn)], 0.7)] == ["I know that US is a short name."]


@pytest.mark.parametrize("earlier", ["Hello.", "I don't know.", NO_ANSWER])
def test_a_speaker_who_never_chats_gets_no_lead_in(earlier):
    assert learnt("I saw one.", "Puffins nest in burrows.", Turn("Who?", (), earlier, (-1,))) == [POOL[0].text]


def test_a_swap_changes_the_line_the_source_and_the_reply_alike():
    turn = Turn("Was it lit in 1889?", (Candidate("Lamp", "The lamp was lit in 1889."),), "It was lit in 1889.", (0,))
    swapped = swapped_turns([turn, CHAT], 3, seed=0, ner_model="none")
    years = [re.search(r"\d{4}", new.response)[0] for new in swapped]
    assert len({*years, "1889"}) == 4
    for new, year in zip(swapped, years, strict=True):
        assert (new.user, new.labels) == (f"Was it lit in {year}?", (0,))
        assert [candidate.text for candidate in new.knowledge] == [f"The lamp was lit in {year}."]


@pytest.mark.parametrize(("line", "reply"), [("Well. " * 400, "In 1889."), ("\u200b", "In 1889."), ("When?", "\u200b")])
def test_a_turn_that_cannot_be_swapped_does_not_stop_the_others(line, reply):
    pool = (Candidate("Lamp", "The lamp was lit in 1889."),)
    turns = [Turn(line, pool, reply, (0,)), Turn("When was it lit?", pool, "In 1889.", (0,))]
    assert [new.user for new in swapped_turns(turns, 2, seed=0, ner_model="none")] == ["When was it lit?"] * 2


def test_no_knowledge_may_be_listed_twice():
    assert [turn.labels for turn in faithful_turns([(Turn("Hello", POOL, "Hello.", (-1, -1)),)], 0.5)] == [(-1,)]


def test_the_trainer_learns_from_lead_ins_and_swaps(skt_parts, tmp_path):
    model, processor = build(skt_parts, "options")
    turn = {"user": "I saw it.", "knowledge": ["It was lit in 1889."], "response": "I love it.", "labels": [0]}
    options = {"min_reply_overlap": 0.7, "lead_ins": True, "num_swaps": 2, "swap_ner_model": "none"}
    args = SKTTrainingArguments(tmp_path, objective="generation", **options)
    trainer = SKTTrainer(model, args, train_dataset=[{"turns": [turn]}], processing_class=processor)
    replies = {turn.response for (turn,) in trainer.train_dataset}
    assert len(replies) == 3
    assert {reply[:-5] for reply in replies} == {"I know that it was lit in "}
