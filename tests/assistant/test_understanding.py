import pytest

from hf_kgd.assistant.indexing.index import Index
from hf_kgd.assistant.indexing.sources import Texts
from hf_kgd.assistant.indexing.terms import terms
from hf_kgd.assistant.networks import Encoder
from hf_kgd.assistant.understanding.intents import intent_of
from hf_kgd.assistant.understanding.query import MAX_QUESTION_WORDS, understand
from hf_kgd.assistant.understanding.spelling import corrected
from hf_kgd.assistant.understanding.thread import Thread


@pytest.fixture(scope="module")
def shelf(pipe):
    texts = Texts({"a": "Marty installs Python on Fedora, to the wife's exhaustion. Room 1234."})
    return Index(texts, Encoder(pipe)).open_shelf(True, Encoder(pipe))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("more", ["What else?", "Can you tell me more about that?", "Thanks, go on", "I'd like to hear more"]),
        ("thanks", ["ok, thanks", "Thank you very much!", "That was helpful"]),
        ("nod", ["", " ?! ", "ok", "no"]),
        (
            None,
            [
                "When do tickets go on sale?",
                "help desk",
                "Hi, who built it?",
                "And US?",
                "IT",
                "IT help",
                "more than 3?",
                "你好",
            ],
        ),
    ],
)
def test_only_a_line_that_is_all_small_talk_is_not_searched_for(name, lines):
    assert [(intent := intent_of(line)) and intent.name for line in lines] == [name] * len(lines)


def test_an_acronym_is_a_term_unless_the_line_is_shouted():
    assert terms("Is IT in the US for us?") == ["it", "us"]
    assert terms("WHERE IS THE MILL") == ["mill"]
    assert "wifi" in terms("Wi-Fi")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("pyhton on fedroa", "python on fedora"), ("ypthon exaustoin", "python exhaustion"), ("Fedroa?", "fedora?")],
)
def test_a_misspelt_word_becomes_the_documents(shelf, typed, meant):
    assert corrected(typed, shelf, lambda word: False) == meant


@pytest.mark.parametrize("line", ["how wide", "ask Marta", "room 1235", "installing"])
def test_a_real_word_a_name_a_number_and_a_known_stem_are_not_corrected(shelf, line):
    assert corrected(line, shelf, lambda word: word == "wide") == line


@pytest.mark.parametrize(
    ("line", "completed"),
    [
        ("And in Leeds?", "When does it open in Leeds?"),
        ("what about Sundays", "When does it open Sundays"),
        ("And who owns it?", "And who owns it?"),
        ("Android?", "Android?"),
    ],
)
def test_a_fragment_is_completed_by_the_last_question(shelf, line, completed):
    assert understand(line, Thread().asked("When does it open?", False), shelf).completed == completed


def test_every_word_of_a_long_line_is_searched_for(shelf, caplog):
    words = [f"w{number}" for number in range(300)]
    query = understand(" ".join(words) + "?", Thread(), shelf)
    assert len(query.question.text.split()) == MAX_QUESTION_WORDS and "The question is long" in caplog.text
    assert {*query.question.terms, *query.context.terms} == set(words)
