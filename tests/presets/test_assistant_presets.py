"""The assistant with the real models."""

import json
import re
from functools import partial

import pytest

import hf_kgd
from hf_kgd.assistant.loading import load_models

pytestmark = pytest.mark.hub

FILLER = "The gate is green. Coats hang in the hall. The bins go out on Mondays.\n\n"


@pytest.fixture(scope="module")
def open_assistant():
    return partial(hf_kgd.Assistant, **load_models(), cache=False)


def test_a_conversation_follows_up_changes_subject_moves_on_and_returns(open_assistant):
    assistant = open_assistant()
    rescue = assistant.reply("Who rescued the sailors of the Halcyon?")
    assert rescue["answer"]["text"] == "Tomas Reed"
    assert "1923" in assistant.reply("When was that?")["response"]
    assert "puffins" in assistant.reply("Which birds nest on the reef?")["response"]
    assert "sand eels" in assistant.reply("Tell me more.")["response"]
    assert assistant.reply("Who rescued the sailors of the Halcyon?")["answer"] == rescue["answer"]
    assert assistant.reply("Which team won the football World Cup in 1966?")["sources"] == []


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        (
            "## Forbidden\n\n- Barbecues on the balcony.\n- Pets.",
            ["May I have a barbecue on the balcony?"],
            "Forbidden",
        ),
        ("Members pay the subscription on 1 May.", ["when is the subscriptoin due"], "1 May"),
        ("The pool is 25*12*2 metres in size.", ["How big is the pool?"], "25*12*2"),
        (
            "The York depot opens at six.\n\nThe Hull depot opens at nine.",
            ["When does the York depot open?", "And Hull?"],
            "nine",
        ),
        (
            "The bridge is 80 metres long.",
            ["We are a family who will come in June. " * 30 + "How long is the bridge?"],
            "80",
        ),
    ],
)
def test_a_reply_has_what_answers_and_no_filler(open_assistant, tmp_path, text, lines, expected):
    (tmp_path / "a.md").write_text(FILLER + text)
    assistant = open_assistant(tmp_path)
    *_, reply = map(assistant.reply, lines)
    assert expected in reply["response"] and "Coats" not in reply["response"]


@pytest.mark.real_data
@pytest.mark.parametrize(("kind", "generate"), [("replying", False), ("replying", True), ("reading", False)])
def test_the_cases_that_ask(open_assistant, data_folder, kind, generate):
    wording = {"model": hf_kgd.load("dialogue"), "generate": True} if generate else {}
    cases = map(json.loads, (data_folder / "files/cases.jsonl").read_bytes().splitlines())
    cases, failed = [case for case in cases if case["path"].startswith(kind) and "ask" in case], []
    assert cases
    for case in cases:
        assistant = open_assistant(data_folder / "files" / case["path"], **wording)
        *_, reply = map(assistant.reply, [*case.get("before", []), case["ask"]])
        failed += [] if passes(case, reply) else [(case["path"], reply)]
    assert failed == []


def passes(case, reply):
    answer = reply["answer"] or {}
    must = {"has": reply["response"], "answer": answer.get("text", "")}
    must_not = {"lacks": reply["response"], "not_answer": answer.get("text", "")}
    return (
        bool(reply["sources"]) != case.get("declined", False)
        and all(re.search(case[key], text) for key, text in must.items() if key in case)
        and not any(re.search(case[key], text) for key, text in must_not.items() if key in case)
        and ("page" not in case or (answer or reply["sources"][0])["page"] == case["page"])
    )


def test_a_mixed_folder_answers_within_and_across_languages(open_assistant, tmp_path):
    (tmp_path / "mill.txt").write_text("Greta Holm built the mill in 1804. Its sails are made of larch.")
    assistant = open_assistant(tmp_path)
    french = "Le musée ouvre à dix heures. Le billet coûte huit euros. Les chiens ne sont pas admis."
    (tmp_path / "musée.txt").write_text(french, encoding="utf-8")
    (tmp_path / "公园.txt").write_text("公园每天早上六点开放。门票十五元，老人免费。湖里禁止游泳。", encoding="utf-8")

    assert assistant.reply("Who built the mill?")["answer"]["text"] == "Greta Holm"
    for question, words in {
        "Combien coûte le billet ?": "huit euros",
        "When does the museum open?": "dix heures",
        "可以在湖里游泳吗？": "禁止游泳",
    }.items():
        reply = assistant.fork().reply(question)
        assert words in reply["sources"][0]["text"] and reply["answer"] is None
    assert "Greta Holm" in assistant.search("Qui a construit le moulin ?")[0]["text"]
    assert "Greta Holm" in assistant.fork().reply("Wer baute die Mühle?")["sources"][0]["text"]
    assert not assistant.fork().reply("Quelle est la capitale de l'Australie ?")["sources"]
