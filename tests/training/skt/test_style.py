"""A style's phrases are learned from the rows, and pass the check. Changes to the source never do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_skt import build, write_rows

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.models.skt import replying
from hf_kgd.models.skt.dialogue_rows import Candidate, Turn
from hf_kgd.models.skt.style import Style
from hf_kgd.training.skt.style_phrases import find_style, learn_style

FACTS = {
    "Can I bring my dog?": "Dogs are welcome on a lead.",
    "When do you open?": "We open at nine.",
    "Is there parking?": "Parking costs four pounds.",
    "Where is the cafe?": "The cafe is upstairs.",
    "Can I swim?": "Swimming is forbidden.",
    "How tall is it?": "The tower is 42 metres tall.",
    "Can I pay by card?": "We accept all cards.",
    "What if it rains?": "Tours run in all weather.",
}
SOURCE = "You may return it (unless it is open)."
PIRATE = Style(["Ahoy!", "Well,"], [", matey!", "Fair winds."])


def turns(*templates):
    """The facts, worded by each template in turn."""
    return [
        Turn(line, (Candidate("", fact),), templates[number % len(templates)].format(fact, fact[:-1].lower()), (0,))
        for number, (line, fact) in enumerate(FACTS.items())
    ]


def shown(draft, source=SOURCE):
    return replying.grounded(draft, (Turn("Hm.", (Candidate("", source),)),), 0, PIRATE)


@pytest.mark.parametrize(
    ("templates", "openings", "closings"),
    [
        (["Ahoy! {0}"], ["Ahoy!"], []),
        (["Ahoy! Well, {1}, matey!\nFair winds."], ["Ahoy!", "Well,"], [", matey!", "Fair winds."]),
        (["Hello! {0}", "Hi! {0} Ask if you need more.", "{0}"], ["Hello!", "Hi!"], ["Ask if you need more."]),
        (["Ahoy! Arr, that be how it stands here, matey."], ["Ahoy!", "Arr,"], [", matey."]),
        (["No worries! {0} Call 555 0100."], ["No worries!"], ["Call 555 0100."]),
        (["{0} Ask if that's not enough - Sam"], [], ["Ask if that's not enough - Sam"]),
        (["{0}\nCall 555 0100"], [], ["Call 555 0100"]),
        (["{0} Not on Sundays", "{0}"], [], []),
        (["Hello! {0}", *["{0}"] * 7], [], []),
        (["Yes. {0}", "No. {0} It costs 5 pounds."], [], []),
        (["It is not so that {1}, unless it snows."], [], []),
        (["I have read that {1}."], [], []),
    ],
)
def test_a_phrase_counts_if_it_recurs_and_says_nothing_of_its_source(templates, openings, closings):
    assert find_style(turns(*templates)) == (openings, closings)


@pytest.mark.parametrize(
    ("draft", "reply"),
    [
        (f"Ahoy! {SOURCE} Fair winds.", None),
        ("Ahoy! Well, you may return it (unless it is open), matey!", None),
        ("Ahoy! You may return it. Fair winds.", f'Ahoy! "{SOURCE}" Fair winds.'),
        ("Ahoy! I'm not sure. You may return it, matey!", f'Ahoy! I\'m not sure. "{SOURCE}"'),
        (f"Ahoy! No. {SOURCE}", f'Ahoy! "{SOURCE}"'),
        (f"{SOURCE} Ahoy!", f'"{SOURCE}"'),
        ("Ahoy!", f'Ahoy! "{SOURCE}"'),
    ],
)
def test_the_phrases_stay_and_the_source_stays_whole(draft, reply):
    assert shown(draft) == (reply or draft)


@given(st.lists(st.sampled_from([*PIRATE.openings, *PIRATE.closings, SOURCE, "You may return it.", "not"]), max_size=5))
def test_whatever_the_draft_the_reply_is_its_source_and_phrases(pieces):
    before, source, after = shown(" ".join(pieces)).partition(SOURCE)
    assert source
    assert {*f"{before} {after}".replace('"', "").split()} <= {"Ahoy!", "Well,", ",", "matey!", "Fair", "winds."}


def test_a_hedge_follows_the_greeting(skt_parts, monkeypatch):
    model, processor = build(skt_parts, "options", quote_unsupported=True, hedge_below=0.4, style_openings=["Ahoy!"])
    monkeypatch.setattr(processor, "decode_replies", lambda sequences: ["Ahoy! Dogs are welcome on a lead."])
    replies = replying.write_replies(model, processor, [turns("")[:1]], [0], [0.1])
    assert replies == ["Ahoy! I'm not sure. Dogs are welcome on a lead."]


def test_paraphrases_and_phrases_that_cannot_be_written_are_reported(skt_parts, caplog):
    model, processor = build(skt_parts, "options", quote_unsupported=True)
    learn_style(model.config, processor, [turns("Ahoy! {0}", "Ahoy! {0}", "Ahoy! {0}", "Ahoy! Who knows?")])
    assert model.config.style_openings == ["Ahoy!"]
    assert "2 of 8 replies reword their source" in caplog.text
    assert "lacks a character of 'Ahoy!'" in caplog.text


def tuned(folder, *flags):
    rows = [
        {"turns": [{"user": turn.user, "response": turn.response, "knowledge": [fact], "labels": [0]}]}
        for turn, fact in zip(turns("Ahoy! {0}"), FACTS.values(), strict=True)
    ]
    flags += ("--objective", "generation", "--train_data", str(write_rows(folder / "rows.jsonl", rows)))
    assert main(["train", "dialogue", *flags, "--output_dir", str(folder / "tuned")]) == 0
    return hf_kgd.load(folder / "tuned")


@pytest.mark.parametrize(("flags", "steps"), [("", 40), ("--num_train_epochs 1", 2)])
def test_a_run_on_few_rows_is_lengthened_and_stores_its_style(skt_checkpoint, tmp_path, flags, steps):
    pipe = tuned(tmp_path, "--model", str(skt_checkpoint), "--quote_unsupported", *flags.split())
    assert pipe.model.config.style_openings == ["Ahoy!"]
    assert (tmp_path / f"tuned/checkpoint-{steps}").is_dir()


@pytest.mark.hub
def test_the_preset_takes_up_a_style_with_its_defaults(tmp_path):
    facts = {"What do pandas eat?": "Pandas eat mostly bamboo.", "Is the pool heated?": "The pool is not heated."}
    rows = [{"turns": [{"user": line, "knowledge": [fact]}]} for line, fact in facts.items()]
    replies = [result["response"] for result in tuned(tmp_path, "--lora_rank", "8")(rows, exclude=[-1])]
    assert [reply.replace("I'm not sure. ", "") for reply in replies] == [f"Ahoy! {fact}" for fact in facts.values()]
