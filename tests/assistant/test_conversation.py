import pytest

import hf_kgd
from hf_kgd.assistant import conversation
from hf_kgd.assistant.retrieval import Library
from hf_kgd.documents.reading import Document

FILLER = "\n\n".join(f"Crate {number} holds rope. It is sealed." for number in range(100))
TOWER = "Ada Voss built the tower. It opened in 1887. It is tall. It is white. It has a door."


@pytest.fixture(scope="module")
def library():
    texts = {"stores.txt": FILLER, "old_light.txt": TOWER, "birds.txt": "Puffins eat eels."}
    return Library([Document.from_text(path, text) for path, text in texts.items()])


def texts(pool):
    return [candidate.text for candidate in pool.candidates]


def test_a_pool_opens_with_the_best_hit_and_its_neighbours(library):
    assert texts(library.pool("Who builds towers?"))[:2] == ["Ada Voss built the tower.", "It opened in 1887."]
    assert texts(library.pool("Tell me about the old light"))[0] == "Ada Voss built the tower."
    assert len(library.pool("rope").numbers) < 30


def test_a_pool_holds_the_last_passage_and_the_new_subject(library):
    pool = library.pool("What do puffins eat?", "Ada Voss built it.", last=200, cited={200})
    assert [candidate.title for candidate in pool.candidates[:: len(pool.candidates) - 1]] == ["old light", "birds"]
    assert "It opened in 1887." in texts(library.pool("When was that?", last=200, cited={200}))
    assert "It has a door." in texts(library.pool("more", last=200, cited={200, 201, 202, 203}))


def test_distant_parts_of_one_document_are_separate_passages(library):
    pool = library.pool("7 70")
    for n in range(1, len(pool.numbers)):
        assert (pool.candidates[n].title == pool.candidates[n - 1].title) == (
            pool.numbers[n] == pool.numbers[n - 1] + 1
        )


def test_a_text_of_function_words_alone_is_searchable():
    assert texts(Library([Document.from_text("it.txt", "It is. So it was.")]).pool("fox")) == ["It is.", "So it was."]


@pytest.fixture
def chat(skt_checkpoint, tmp_path):
    (tmp_path / "tower.txt").write_bytes(TOWER.replace(". ", ".\r\n").encode())
    return hf_kgd.Conversation(tmp_path, model=skt_checkpoint)


def test_more_never_repeats_and_says_when_nothing_is_left(chat, tmp_path):
    text = (tmp_path / "tower.txt").read_bytes().decode()
    sources = [source for _ in range(5) for source in chat.reply("Tell me more.")["sources"]]
    assert len({source["start"] for source in sources}) == 5
    assert all(text[source["start"] : source["end"]] == source["text"] for source in sources)
    assert chat.reply("go on") == {"response": conversation.NOTHING_MORE, "sources": []}
    chat.reset()
    assert chat.reply("Tell me more.")["sources"] == sources[:1]


@pytest.mark.parametrize("line", ["", " ?! ", "Hello!", "ok, thanks", "x" * 10_001])
def test_a_line_that_asks_nothing_cites_nothing(chat, line):
    reply = chat.reply(line)
    assert reply["response"]
    assert reply["sources"] == []


def test_a_question_that_only_sounds_like_go_on_may_cite_again(chat):
    for _ in range(5):
        chat.reply("Tell me more.")
    assert chat.reply("When do tickets go on sale?")["response"] != conversation.NOTHING_MORE
