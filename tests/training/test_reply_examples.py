import re

import pytest

from hf_kgd.models.skt.dialogue_rows import Candidate, Turn
from hf_kgd.training.lead_ins import turns_with_lead_ins
from hf_kgd.training.swapped_replies import swapped_turns

POOL = (Candidate("Puffin", "Puffins nest in burrows on Marn."), Candidate("Puffin", "A puffin eats sand eels."))
CHAT = Turn("Hello", (), "I love my boat.", (-1,))


def learnt(line, reply, *earlier):
    return [turn.response for turn in turns_with_lead_ins([(*earlier, Turn(line, POOL, reply, (0,)))], 0.5)]


@pytest.mark.parametrize(
    ("line", "reply", "expected"),
    [
        ("I saw one.", "My aunt has two. Puffins nest in burrows!", "I know that puffins nest in burrows!"),
        ("I saw one.", "Oh, that's so cool, they nest in burrows on Marn", "That's so cool. I know that they nest in"),
        ("I saw one.", "That is true. I've read that puffins nest in burrows.", "I've read that puffins nest in"),
        ("I saw one.", "Did you know that Marn has puffins in burrows?", "I know that Marn has puffins in burrows."),
        ("Where do they nest?", "Well, puffins nest in burrows. I do not.", "Puffins nest in burrows."),
        ("Tell me more.", "Puffins nest in burrows.", "Puffins nest in burrows."),
        ("How long?", "Not sure, but I know puffins nest in burrows.", "I'm not sure, but I know that puffins nest"),
    ],
)
def test_a_chatty_reply_keeps_its_reaction_and_its_fact(line, reply, expected):
    [kept] = learnt(line, reply, CHAT)
    assert kept.startswith(expected)


@pytest.mark.parametrize("reply", ["That's cool. I like birds.", "I know that puffins nest in burrows in Oslo."])
def test_a_chatty_reply_without_a_faithful_sentence_teaches_nothing(reply):
    assert learnt("I saw one.", reply, CHAT) == []


def test_a_speaker_who_never_chats_gets_no_lead_in():
    assert learnt("I saw one.", "Puffins nest in burrows.") == ["Puffins nest in burrows."]


def test_a_swap_changes_the_line_the_source_and_the_reply_alike():
    turn = Turn("Was it lit in 1889?", (Candidate("Lamp", "The lamp was lit in 1889."),), "It was lit in 1889.", (0,))
    swapped = swapped_turns([turn, CHAT], 3, seed=0, ner_model="none")
    years = [re.search(r"\d{4}", new.response)[0] for new in swapped]
    assert len({*years, "1889"}) == 4
    for new, year in zip(swapped, years, strict=True):
        assert (new.user, new.labels) == (f"Was it lit in {year}?", (0,))
        assert [candidate.text for candidate in new.knowledge] == [f"The lamp was lit in {year}."]
