import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_deeptype import trained
from tiny_gnr import READERS, make_pipeline

import hf_kgd
from hf_kgd.assistant import choosing, judging
from hf_kgd.assistant.citing import place
from hf_kgd.assistant.entities import Entities
from hf_kgd.assistant.lines import Kind, kind_of
from hf_kgd.assistant.reading import Span
from hf_kgd.assistant.reciting import LIST_GOES_ON, recite_verdict, with_whole_addresses
from hf_kgd.assistant.retrieval import Library
from hf_kgd.assistant.weights import WEIGHTS
from hf_kgd.documents.reading import Document
from hf_kgd.knowledge.writing import write_knowledge_base

STORY = (
    "\ufeff# Homes\r\n\r\nAda lives in *Cape\r\nTown* now. Boris lives in **Oslo**.\r\n\r\nChen lives in [Rome](r.md)."
)


@pytest.fixture(scope="module")
def pipe(skt_checkpoint):
    return hf_kgd.load(skt_checkpoint)


@pytest.fixture
def about(pipe, tmp_path):
    def about(text, name="a.md", **options):
        (tmp_path / name).write_bytes(text.encode())
        return hf_kgd.Assistant(tmp_path, **{"model": pipe, "reader": None, "cache": False, **options})

    return about


@pytest.fixture
def margin(monkeypatch):
    """Untrained models give arbitrary signals, so a test says whether the best sentence will do."""

    def set_margin(value):
        monkeypatch.setattr(choosing, "judge", lambda signals: judging.judge(signals)._replace(margin=value))

    return set_margin


@pytest.mark.parametrize("reader", READERS)
def test_the_answer_lies_in_the_first_source_and_in_the_reply(about, gnr_parts, margin, reader):
    assistant = about(STORY, reader=make_pipeline(reader, gnr_parts))
    margin(1)
    for person in ("Ada", "Boris", "Chen"):
        reply = json.loads(json.dumps(assistant.reply(f"Where does {person} live?", explain=True)))
        answer, [source], candidates = reply["answer"], reply["sources"], reply["candidates"]
        assert source["start"] <= answer["start"] < answer["end"] <= source["end"]
        assert STORY[answer["start"] : answer["end"]] == answer["text"]
        assert answer["text"].split()[0].split("*")[0].split("]")[0] in reply["response"]
        assert (source["heading"], source["page"], reply["entities"]) == ("Homes", None, [])
        assert candidates[0] == source | {"probability": max(other["probability"] for other in candidates)}
        for own in candidates:
            assert STORY[own["start"] - len(own["before"]) :].startswith(own["before"] + own["text"] + own["after"])


def test_a_declined_question_cites_nothing_and_is_forgotten(about, gnr_parts, margin):
    assistant = about(STORY, reader=make_pipeline("transformer", gnr_parts))
    margin(-1)
    reply = assistant.reply("Who won?")
    assert reply == {"response": choosing.NOT_FOUND, "sources": [], "answer": None, "entities": []}
    assert assistant.reply("More.") == assistant.fork().reply("More.")


@given(
    st.lists(st.sampled_from(["Ada", "**Voss**", "*a b*", "`x`", "R&amp;D", "[lamp](u.md)", "1887", "é"]), min_size=2)
)
def test_a_word_is_placed_through_markup(words):
    text = "So " + "\r\n".join(f"w{number} {word}" for number, word in enumerate(words[:12])) + " end."
    entry = Library([Document.from_text("a.md", text)]).entries[0]
    for number in range(len(words[:12])):
        if (start := entry.sentence.plain.find(f"w{number} ")) >= 0:
            found = place(entry, start, start + len(f"w{number}"))
            assert (found["text"], found["start"]) == (f"w{number}", text.index(f"w{number} "))


def test_a_fork_has_a_thread_of_its_own(about):
    assistant = about(STORY)
    first = assistant.reply("Tell me more.")
    assert assistant.fork().reply("Tell me more.") == first
    assert assistant.reply("Tell me more.")["sources"] != first["sources"]


def test_a_documents_own_question_is_not_cited_but_its_answer(about, margin):
    margin(1)
    assert about("Is the fox red? It is blue.").reply("Is the fox red?")["sources"][0]["text"] == "It is blue."


def test_a_list_is_cited_with_the_sentence_that_opens_it(about):
    reply = about("Bring these:\n\n- a hen\n- an owl\n\nThe pig stays.").reply("What is this about?")
    assert [source["text"] for source in reply["sources"]] == ["Bring these:", "a hen", "an owl"]
    assert reply["response"] == "Bring these: a hen; an owl."


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_step_of_several_sentences_does_not_end_its_list(about, name):
    text = "Do this:\n\n1. Turn it. Wait a bit.\n2. Press it.\n   Let go.\n3. Rest.\n\nThe pig stays."
    response = about(text, name).reply("What is this about?")["response"]
    assert response == "Do this: Turn it. Wait a bit. Press it. Let go. Rest."


@pytest.mark.parametrize(("line", "cited"), [("How do I sow beans?", 3), ("What do I dig?", 1)])
def test_how_to_gets_every_step_if_the_first_is_chosen(about, monkeypatch, line, cited):
    monkeypatch.setattr(choosing, "judge", lambda signals: judging.Verdict({1: 0.6, 0: 0.4}, 1.0))
    reply = about("To sow beans:\n\n1. Dig a trench.\n2. Water it.").reply(line, explain=True)
    assert (len(reply["sources"]), reply["candidates"][0]["text"]) == (cited, reply["sources"][0]["text"])


@pytest.mark.parametrize(("count", "is_cut"), [(12, False), (13, True)])
def test_a_list_that_is_cut_says_so(about, count, is_cut):
    reply = about("Bring these:\n\n" + "- a hen\n" * count).reply("What is this about?")
    assert (len(reply["sources"]), reply["response"].endswith(LIST_GOES_ON)) == (13, is_cut)


def test_a_conversation_cites_one_sentence_even_for_a_list(pipe, tmp_path):
    (tmp_path / "a.md").write_text("Bring these:\n\n- a hen\n- an owl")
    assert len(hf_kgd.Conversation(tmp_path, pipe).reply("What is this about?")["sources"]) == 1


@pytest.mark.parametrize(
    ("text", "number", "expected"),
    [
        ("## Is it red?\n\nNo. It is blue.", 0, ("Is it red? No. It is blue.", [1])),
        ("Is it red? Yes. Is it old? No.", 1, ("Is it red? Yes.", [])),
        ("Is it red? No fox is red.", 1, None),
    ],
)
def test_a_bare_yes_or_no_comes_with_its_question_and_its_reason(text, number, expected):
    assert recite_verdict(Library([Document.from_text("a.md", text)]).entries, number) == expected


def test_more_stays_in_its_document_and_skips_a_bare_no(about, tmp_path):
    (tmp_path / "b.md").write_text("The hen is old. The pig is new. The owl is tall.")
    assistant = about("The fox runs. No. The fox sleeps. The fox eats.")
    texts = [assistant.reply(line)["sources"][0]["text"] for line in ("What is this about?", "More.", "ok", "More.")]
    assert [text.startswith("The fox") for text in texts] == [True, True, True, False]
    assert "No." not in texts


@pytest.mark.parametrize(
    ("part", "whole"), [("Ask ada@mill", "Ask ada@mill.example"), ("example/a", "www.x.example/a.b"), ("or", "or")]
)
def test_an_answer_never_ends_inside_an_address(part, whole):
    text = "Ask ada@mill.example or see www.x.example/a.b."
    span = with_whole_addresses(Span(text.index(part), text.index(part) + len(part), 0, 0), text)
    assert text[span.start : span.end] == whole


@pytest.mark.parametrize("line", ["Are you sure?", "no", "What files do you have?"])
def test_a_line_about_the_talk_itself_cites_nothing(about, line):
    assert about(STORY).reply(line)["sources"] == []


def test_a_remark_on_another_subject_cites_nothing(about, monkeypatch):
    monkeypatch.setattr(choosing, "MIN_SIMILARITY", 2)
    assistant = about(STORY)
    assert assistant.reply("I had pasta.")["response"] == choosing.NOTHING_TO_ADD
    assert assistant.reply("I love Oslo.")["sources"]


def test_a_file_that_cannot_be_read_is_named_and_nothing_is_stored_unasked(about, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_KGD_CACHE", str(tmp_path / ".cache"))
    (tmp_path / "b.txt").write_bytes(b"caf\xe9")
    [message] = about(STORY).skipped
    assert "b.txt" in message
    assert not (tmp_path / ".cache").exists()
    assert about(STORY, cache=True).skipped == about(STORY, cache=True).skipped == [message]
    assert any((tmp_path / ".cache/indexes").glob("index-*"))


def test_cut_texts_are_reported_once(about, monkeypatch):
    warnings = []
    monkeypatch.setattr("hf_kgd.models.skt.processing_skt.logger.warning", warnings.append)
    assistant = about(f"The fox {'runs ' * 100}. The owl sleeps.")
    for line in ("Who runs?", "Who sleeps \ud83d?", "Why " * 1000):
        assistant.reply(line)
    assert len(warnings) == 1


def test_a_model_in_the_wrong_role_is_refused(about, pipe):
    with pytest.raises(hf_kgd.InputError, match="not a reader"):
        about(STORY, reader=pipe)


def test_the_judge_takes_the_first_weights_that_have_all_their_signals():
    weights = {
        "both": {"rank": {"a": 1, "b": 1}, "accept": {"b": 1, "bias": -1}},
        "one": {"rank": {"a": 1}, "accept": {"bias": -1}},
    }
    probabilities, margin = judging.judge({7: {"a": 1, "b": 0}, 8: {"a": 0, "b": 3}}, weights)
    assert (list(probabilities), probabilities[8], margin) == ([8, 7], pytest.approx(0.8808, abs=1e-4), 2)
    assert list(judging.judge({7: {"a": 1}, 8: {"a": 0}}, weights).probabilities) == [7, 8]
    assert judging.judge({7: {}}, WEIGHTS) is None


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        (Kind.QUESTION, ["in what year did it open", "Name the keeper.", "What else did he build?", "dogs allowed?"]),
        (Kind.MORE, ["What else?", "ok", "Can you tell me more about that?", "Tell me about it", "How lovely!"]),
        (Kind.TOPIC, ["Tell me about the lamp", "What do you know about Marn?", "and how about seals"]),
        (Kind.REMARK, ["I love birds.", "puffins", "What a view!"]),
    ],
)
def test_kinds_of_line(kind, lines):
    assert [kind_of(line) for line in lines] == [kind] * len(lines)


CATS = "The hungry Jaguar hunts in the jungle. It is old.\n\nHe drives his Jaguar on the highway. It is new."


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    return trained("encoder", tmp_path_factory)


def test_entities_are_placed_in_the_line_and_the_document(about, linker, margin):
    margin(1)
    line = " Why  he drives his Jaguar on the highway?"
    reply = about(CATS, kb=linker.processor.knowledge_base.path, linker=linker).reply(line)
    texts = {None: line, reply["sources"][0]["path"]: CATS}
    found = [(texts[own["path"]][own["start"] : own["end"]], own["entity"]) for own in reply["entities"]]
    assert set(found) == {("Jaguar", "Jaguar (Car)")}
    assert reply["sources"][0]["start"] >= CATS.index("He drives")


def test_sentences_about_a_namesake_are_ruled_out_only_beside_the_thing_meant(linker):
    entities = Entities(linker, Library([Document.from_text("a.txt", CATS)]))
    mentions = entities.in_line("a wild Jaguar hunts at night", "")
    assert entities.namesakes(mentions, range(4)) == {2, 3}
    assert entities.namesakes(mentions, [2, 3]) == set()


def test_a_line_is_reworded_with_the_documents_alias(about, linker, tmp_path):
    own, kb = linker.processor.knowledge_base, tmp_path / ".own.kb"
    edges = [("Jaguar (Car)", "instance_of", "Car"), ("Car", "subclass_of", "Artefact")]
    write_knowledge_base(kb, anchors=[(name, "Jaguar (Car)", 5) for name in ("Jaguar", "Cobra", "Lynx")], edges=edges)
    entities, line = about(CATS, kb=kb, linker=linker)._entities, "she drives a new Cobra to work"
    assert entities.rewordings(line, entities.in_line(line, "")) == ["she drives a new Jaguar to work"]
    assert linker.processor.knowledge_base is own


@pytest.mark.hub
def test_the_presets_answer_follow_up_and_decline(tmp_path):
    (tmp_path / "mill.md").write_text(
        "The mill was built by **Ines Roa** in 1887. It grinds rye.\n\nThe mill opens at 9 am on Sundays."
    )
    assistant = hf_kgd.Assistant(tmp_path, cache=False)
    lines = ("Who built the mill?", "When does it open?", "Who won the World Cup?", "What does it grind?")
    answers = [(assistant.reply(line)["answer"] or {}).get("text") for line in lines]
    assert (answers[0], answers[1][:4], *answers[2:]) == ("Ines Roa", "9 am", None, "rye")
