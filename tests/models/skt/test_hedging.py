import pytest
from tiny_skt import KINDS, build

import hf_kgd
from hf_kgd.models.skt import replying
from hf_kgd.models.skt.dialogue_rows import parse_dialogue

HEDGE = "owl owl fox"  # in the tiny vocabulary


@pytest.fixture(autouse=True)
def tiny_hedge(monkeypatch):
    monkeypatch.setattr(replying, "HEDGE", HEDGE)


def row(line):
    return {"turns": [{"user": line, "knowledge": ["red fox", "ant"]}]}


@pytest.mark.parametrize("kind", [*KINDS, "chat"])
def test_only_a_doubtful_answer_to_a_question_is_hedged(skt_parts, kind):
    model, processor = build(skt_parts, kind, hedge_below=0.4)
    cases = [("ant?", 0, 0.3), ("ant?", 0, 0.5), ("ant", 0, 0.3), ("what else?", 0, 0.3), ("ant?", -1, 0.3)]
    lines, indices, scores = zip(*cases, strict=True)
    dialogues = [parse_dialogue(row(line)) for line in lines]
    hedged, *others = replying.write_replies(model, processor, dialogues, indices, scores)
    assert hedged.startswith(HEDGE)
    assert others == replying.write_replies(model, processor, dialogues, indices)[1:]
    assert not any(reply.startswith(HEDGE) for reply in others)


@pytest.mark.parametrize(("hedge_below", "hedges"), [(1.0, True), (0.0, False)])
def test_the_pipeline_hedges_by_its_own_score(skt_parts, hedge_below, hedges):
    model, processor = build(skt_parts, "options", hedge_below=hedge_below)
    pipe = hf_kgd.SKTPipeline(model=model, processor=processor, device="cpu")
    assert pipe(row("ant?"), exclude=[-1], num_beams=2)["response"].startswith(HEDGE) == hedges


def test_nothing_is_generated_where_a_fixed_phrase_will_stand(skt_parts):
    model, processor = build(skt_parts, "options", quote_unsupported=True)
    model.generate = None
    assert replying.write_replies(model, processor, [parse_dialogue(row("ant?"))], [-1]) == [replying.NO_ANSWER]


@pytest.mark.parametrize(
    ("source", "draft", "shown"),
    [
        ("The lamp is red.", "I know that the lamp is red.", "I know that the lamp is red."),
        ("Press the red button.", "I also know that press the red button.", "Press the red button."),
        ("Do not lift lids.", "I'm not sure, but I know that do not lift lids.", "I'm not sure. Do not lift lids."),
        ("Is the lamp red?", "I have read that is the lamp red?", "Is the lamp red?"),
        ("Yes.", "I know that", '"Yes."'),
        ("a red lamp,", "I know that a red lamp,", "A red lamp,"),
        ("pH is a scale of acidity.", "I know that pH is a scale of acidity.", "pH is a scale of acidity."),
    ],
)
def test_a_lead_in_stays_only_before_a_statement(source, draft, shown):
    assert replying.grounded(draft, parse_dialogue({"turns": [{"user": "Hm.", "knowledge": [source]}]}), 0) == shown


def test_remarks_without_a_source_get_different_replies():
    turn = {"user": "It rains.", "response": "Oh.", "knowledge": []}
    assert len({replying.grounded("", parse_dialogue({"turns": [turn] * count}), -1) for count in (1, 2, 3)}) == 3
