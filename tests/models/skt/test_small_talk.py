import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_skt import build

from hf_kgd import SKTConfig
from hf_kgd.models.skt import replying
from hf_kgd.models.skt.asides import without_asides
from hf_kgd.models.skt.dialogue_rows import Candidate, Turn

FACT = "The tower is red."
SETTINGS = {"quote_unsupported": True, "small_talk": True, "hedge_below": 0.2}
CONFIG = SKTConfig(**SETTINGS)


def shown(line, source=FACT, score=1.0, index=0, earlier=(), config=CONFIG):
    dialogue = (*(Turn(line, (), reply) for reply in earlier), Turn(line, (Candidate("", source),)))
    return replying.shown_reply(config, without_asides(source, line), dialogue, index, score)


@pytest.mark.parametrize(
    ("line", "opening"),
    [
        ("Have you ever been there?", "I can't speak from experience, but the"),
        ("I like towers. What\u2019s your favourite?", "I don't have a favorite, but the"),
        ("I really love towers", "Then you may know that the"),
        ("Wow, I didnt know that", "Here's something else that may be new to you. The"),
        ("Thanks!", "You're welcome! The"),
        ("Ok thank you so much for the tip", "You're welcome! The"),
        ("My old dog died. I love dogs.", "I'm sorry to hear that. The"),
        ("My dog died today. I need someone to talk to.", "I'm sorry to hear that. The"),
    ],
)
def test_the_opening_suits_the_line(line, opening):
    assert shown(line) == f"{opening} tower is red."


@pytest.mark.parametrize(
    "line",
    [
        *("What colour is it?", "tower colour", "Yes", "", "I would like to see it", "Do you have a form for that?"),
        *("Thanks. Is it red?", "I love it, is it red", "I don't like towers.", "What if my father died?"),
        "Do you like it? And what colour is it?",
    ],
)
def test_a_question_or_a_request_gets_the_fact_alone(line):
    assert shown(line) == FACT


@pytest.mark.parametrize(
    "line",
    [
        *("No thanks.", "No, thanks.", "Thanks for nothing.", "I never got to say goodbye.", "Wow, that is tragic."),
        *("I rarely enjoy towers.", "I hardly like it.", "My favorite dog has cancer.", "I never knew my father."),
    ],
)
def test_a_cue_inside_another_thought_is_none(line):
    assert shown(line) == FACT
    assert shown(line, index=-1) == replying.NO_REMARK


def test_no_phrase_is_said_twice():
    replies = []
    for _ in range(3):
        replies.append(shown("Do you like it?", earlier=replies))
    assert len(set(replies)) == 3
    assert replies[-1] == FACT


def test_no_phrase_runs_on_into_an_order():
    order = "Request leave two weeks ahead."
    assert shown("I love holidays.", order) == order
    assert shown("Do you like holidays?", order) == f"I can't speak from experience. {order}"
    assert shown("How?  For leave?", order, score=0.1) == f"I'm not sure this is what you're after. {order}"


def test_only_a_doubtful_answer_to_a_question_of_fact_is_hedged():
    cases = [("Is it tall?", 0.1), ("Is it tall?", 0.3), ("It is tall.", 0.1), ("Do you like towers?", 0.1)]
    assert ["not sure" in shown(line, score=score) for line, score in cases] == [True, False, False, False]


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("If you are under 18 ,", "Are you under 18?"),
        ("If you need a new card,", "Do you need a new card?"),
        ("If you are 18 or older,", "Are you 18 or older?"),
        ("If you served abroad,", "If you served abroad,"),
        ("If you are 18 and have a permit,", "If you are 18 and have a permit,"),
        ("If you own a car and are abroad,", "If you own a car and are abroad,"),
        ("If you are under 18, ask a parent.", "If you are under 18, ask a parent."),
    ],
)
def test_a_bare_condition_is_asked(source, reply):
    assert shown("What now?", source).replace(" ,", ",") == reply


def test_half_a_sentence_keeps_its_condition():
    pool = tuple(Candidate("", text) for text in ("If you are abroad ,", "you cannot renew.", "Fees apply."))
    replies = [replying.shown_reply(CONFIG, pool[i].text, (Turn("Can I renew?", pool),), i, 1.0) for i in (1, 2)]
    assert replies == ['"If you are abroad , you cannot renew."', "Fees apply."]


@pytest.mark.parametrize(
    ("other", "word"), [("Roast the turkey.", "turkey"), ("It is hot.", "Turkey"), ("A turkey in Turkey.", "Turkey")]
)
def test_a_name_that_the_user_types_in_lower_case_keeps_its_capital(other, word):
    pool = (Candidate("", "Turkey is large."), Candidate("", other))
    reply = replying.shown_reply(CONFIG, pool[0].text, (Turn("I love turkey", pool),), 0, 1.0)
    assert reply == f"Then you may know that {word} is large."


def test_small_talk_needs_no_source_but_a_question_does():
    assert shown("Thank you", index=-1) == "You're welcome!"
    assert shown("Who built it?", index=-1) == replying.NO_ANSWER


@pytest.mark.parametrize("settings", [{"small_talk": False}, {"quote_unsupported": False}, {"style_openings": ["Oi!"]}])
def test_a_generator_with_its_own_words_gets_no_small_talk(settings):
    assert shown("Thanks!", config=SKTConfig(**SETTINGS | settings)) == FACT


@pytest.mark.parametrize(
    "aside",
    [" ( )", " (born May 2, 1950)", " (also called Ada V)", ", also known as Addie,", " (/\u02c8e\u026ad\u0259/)"],
)
def test_a_reference_books_aside_is_left_out_unless_it_is_asked_for(aside):
    source = f"Ada Voss{aside} is a builder."
    assert shown("Who is she?", source) == "Ada Voss is a builder."
    assert shown("Has she another name?", source) == source


@pytest.mark.parametrize("line", ["What years was she active?", "Was she older than Bo", "Who is older, she or Bo?"])
def test_dates_stay_for_any_question_that_they_might_answer(line):
    source = "Ada Voss (1901\u20131990) was a builder."
    assert without_asides(source, line) == source != without_asides(source, "Who was she?")


@pytest.mark.parametrize(
    "source",
    [
        "It is free with exceptions (see below).",
        "Parking (members only) is free.",
        "A child (born after 2010) is a junior.",
        "The fee (2024-2025) is a flat one.",
        "Call close() is wrong.",
        "The rate (also known as APR, except in Ohio) is fixed.",
        "Logs (/var/log/) are kept.",
    ],
)
def test_any_other_aside_stays(source):
    assert without_asides(source, "Hm.") == source


@given(
    st.sampled_from(["Thanks", "I love it", "Have you ever?", "Why red?", "Wow"]), st.text(max_size=12), st.booleans()
)
def test_whatever_the_draft_the_reply_holds_its_source(line, draft, is_sure):
    dialogue = (Turn(line, (Candidate("", FACT),)),)
    assert FACT[1:] in replying.shown_reply(CONFIG, draft, dialogue, 0, float(is_sure))


def test_the_generator_gets_the_spoken_source_and_no_forced_hedge(skt_parts, monkeypatch):
    def repeat(model, processor, turns, opening, generation):
        return [opening + turn.user + turn.knowledge[turn.labels[0]].text for turn in turns]

    monkeypatch.setattr(replying, "_generate", repeat)
    dialogue = (Turn("Is it a bird?", (Candidate("", "The owl ( ) is a bird."),)),)
    replies = replying.write_replies(*build(skt_parts, "options", **SETTINGS), [dialogue], [0], [0.1])
    assert replies == ["I'm not sure this is what you're after, but the owl is a bird."]
