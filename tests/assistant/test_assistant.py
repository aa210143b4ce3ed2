import json

import datasets
import pytest
from tiny_documents import lines, pdf
from tiny_gnr import READERS, make_pipeline
from tiny_skt import build

import hf_kgd
from hf_kgd.assistant.ranking import search
from hf_kgd.assistant.replying import reply as replies

STORY = (
    "\ufeff# Homes\r\n\r\nAda lives in *Cape\r\nTown* now. Boris lives in **Oslo**.\r\n\r\nChen lives in [Rome](r.md)."
)


@pytest.mark.parametrize("reader", READERS)
def test_the_answer_lies_in_the_first_source_and_that_in_the_first_passage(about, gnr_parts, monkeypatch, reader):
    monkeypatch.setattr(search, "ANSWER_THRESHOLD", 0)
    assistant = about(STORY, reader=make_pipeline(reader, gnr_parts))
    for person in ("Ada", "Boris", "Chen"):
        reply = json.loads(json.dumps(assistant.fork().reply(f"Where does {person} live?", explain=True)))
        answer, source, passage = reply["answer"], reply["sources"][0], reply["passages"][0]
        assert passage["start"] <= source["start"] <= answer["start"] < answer["end"] <= source["end"] <= passage["end"]
        assert all(STORY[own["start"] : own["end"]] == own["text"] for own in (answer, source, passage))
        assert (source["heading"], source["page"], passage["headings"], passage["line"]) == (
            "Homes",
            None,
            ["Homes"],
            3,
        )
        assert source.items() <= reply["candidates"][0].items()
        for own in reply["candidates"]:
            assert STORY[own["start"] - len(own["before"]) :].startswith(own["before"] + own["text"] + own["after"])


def test_a_reader_that_is_not_sure_gives_no_answer(about, gnr_parts, monkeypatch):
    monkeypatch.setattr(search, "ANSWER_THRESHOLD", 1.1)
    reply = about(STORY, reader=make_pipeline("transformer", gnr_parts)).reply("Where does Ada live?")
    assert (reply["status"], reply["answer"]) == ("answered", None)


@pytest.mark.parametrize(("unsure_from", "status"), [(0, "unsure"), (1, "not_found")])
def test_below_the_threshold_nothing_is_claimed_but_the_passages_are_shown(about, monkeypatch, unsure_from, status):
    monkeypatch.setattr(replies, "UNSURE_FROM", unsure_from)
    sure = about(STORY).reply("Who lives in Oslo?")
    just_above = about(STORY, min_confidence=sure["confidence"] + 1e-9).reply("Who lives in Oslo?")
    assert about(STORY, min_confidence=sure["confidence"]).reply("Who lives in Oslo?") == sure
    assert just_above == sure | {"status": status, "sources": [], "response": just_above["response"]}
    assert "Oslo" not in just_above["response"]


def test_a_pdf_has_pages_and_no_lines(about, tmp_path):
    (tmp_path / "b.pdf").write_bytes(pdf(lines("A hen."), lines("An owl.")))
    places = {own["path"][-3:]: (own["line"], own["page"]) for own in about("\n\nA fox.", "a.txt").search("owl")}
    assert places == {"txt": (3, None), "pdf": (None, 1)}


def test_search_neither_reads_nor_changes_the_thread(about):
    assistant = about("\n".join(f"# {word}\nThe {word} runs. The {word} sleeps." for word in ("fox", "hen", "owl")))
    alone, other = assistant.search("it runs", k=2), assistant.fork()
    assistant.reply("fox?"), other.reply("fox?")
    assert assistant.search("it runs", k=2) == alone and alone[0]["score"] >= alone[1]["score"] and len(alone) == 2
    assert assistant.reply("And it sleeps?") == other.reply("And it sleeps?")


@pytest.mark.parametrize(("query", "k"), [(" ", 1), ("x" * 10_001, 1), ("fox", 0), ("fox", 101)])
def test_a_search_past_its_limits_is_refused(about, query, k):
    with pytest.raises(hf_kgd.InputError):
        about(STORY).search(query, k)


def test_a_fork_has_a_thread_of_its_own(about):
    assistant = about(STORY)
    first = assistant.reply("Tell me more.")
    assert assistant.fork().reply("Tell me more.") == first
    assert assistant.reply("Tell me more.")["sources"] != first["sources"]


def test_more_reads_on_to_the_end_and_never_repeats(about):
    about("The hen is very old.", "b.md")
    assistant = about("The fox runs a lot. It sleeps by day.\n\n# Food\n\nThe fox eats a hen.")
    said = [assistant.reply(line)["response"] for line in ("What is this about?", "More.", "go on", "more", "more")]
    assert said[:3] == ["The fox runs a lot.", "It sleeps by day.", "Food\nThe fox eats a hen."]
    assert said[3:] == ["The hen is very old.", replies.NOTHING_MORE]
    assistant.reset()
    assert assistant.reply("more")["response"] == said[0]


@pytest.mark.parametrize("line", ["", "Hello!", "Are you sure?", "What files do you have?", "x" * 10_001])
def test_a_line_that_asks_nothing_cites_nothing(about, line):
    reply = about(STORY).reply(line)
    assert (reply["status"], reply["sources"], reply["passages"]) == ("chat", [], []) and reply["response"]


@pytest.mark.parametrize(
    "line",
    ["Why " * 1000, "分析" * 4000, "x*" * 4000, "Who sleeps \ud83d?", 'owl" OR NEAR(', "[SEP] </s>", "who is it"],
)
def test_an_odd_line_gets_a_reply(about, gnr_parts, line):
    assistant = about(STORY, reader=make_pipeline("transformer", gnr_parts))
    assert [assistant.reply(own)["status"] for own in (line, "And Chen?", line)] == ["answered"] * 3


def test_a_checkpoint_without_a_reranker_ranks_by_its_selector(about, skt_parts):
    def reply(sign):
        model, processor = build(skt_parts, "paper")
        for weight in model.selector.parameters():
            weight.data *= sign
        pipe = hf_kgd.SKTPipeline(model=model, processor=processor)
        return about(STORY, model=pipe, generate=True).reply("Who is Ada?")

    usual, negated = reply(1), reply(-1)
    assert usual["sources"] and 0 < usual["confidence"] < 1
    assert usual["confidence"] != pytest.approx(negated["confidence"])


def test_texts_are_cited_by_their_names(pipe):
    rows = datasets.Dataset.from_dict({"title": ["Fox", "Fox", None], "text": ["A fox.", "# Den\nA cub.", "A hen."]})
    for texts in (rows, {"Fox": "A fox.", "Fox (1)": "# Den\nA cub.", "2": "A hen."}):
        found = hf_kgd.Assistant.from_texts(texts, model=pipe, reader=None).search("fox")
        assert {own["path"]: (own["text"], own["line"]) for own in found} == {
            "Fox": ("A fox.", 1),
            "Fox (1)": ("A cub.", 2),
            "2": ("A hen.", 1),
        }


@pytest.mark.parametrize("texts", [{}, {"a": None}, {"a": " "}, [{"body": "A fox."}], "A fox."])
def test_texts_of_another_shape_are_refused(pipe, texts):
    with pytest.raises(hf_kgd.InputError, match="text"):
        hf_kgd.Assistant.from_texts(texts, model=pipe, reader=None)


def test_only_an_indexed_document_can_be_read(about, tmp_path):
    assistant = about(STORY)
    assert assistant.read(str(tmp_path / "a.md"), -5, 10_000) == STORY
    with pytest.raises(hf_kgd.InputError, match="not among"):
        assistant.read(__file__, 0, 10)


def test_a_file_that_cannot_be_read_is_named_and_nothing_is_stored_unasked(about, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_KGD_CACHE", str(tmp_path / ".cache"))
    (tmp_path / "b.txt").write_bytes(b"caf\xe9")
    [message] = about(STORY).skipped
    assert "b.txt" in message
    assert not (tmp_path / ".cache").exists()
    assert about(STORY, cache=True).skipped == about(STORY, cache=True).skipped == [message]
    assert any((tmp_path / ".cache/indexes").glob("index-*"))


@pytest.mark.parametrize(("name", "value"), [("min_confidence", 50), ("device", "nonsense")])
def test_a_wrong_setting_is_named(about, name, value):
    with pytest.raises(hf_kgd.InputError, match=str(value)):
        about(STORY, **{name: value})


def test_a_model_in_the_wrong_role_is_refused(about, pipe):
    with pytest.raises(hf_kgd.InputError, match="not a reader"):
        about(STORY, reader=pipe)


def test_a_sentence_full_of_links_is_quoted_whole_and_cited_within_the_limit(about):
    reply = about(f"See the [fox](https://x.example/{'a' * 2000}) and the hen.").reply("fox?")
    assert reply["response"] == "See the fox and the hen."
    assert [len(own["text"]) for own in (*reply["sources"], *reply["passages"])] == [1000, 1000]


def test_a_row_of_a_sheet_is_cited_with_its_number(about):
    [source] = about("\n\nItem;Price\nLamp;55\nRope;9\n", "a.csv").reply("more")["sources"]
    assert (source["text"], source["line"], source["row"]) == ("Item: Lamp, Price: 55.", None, 4)
