import pytest

import hf_kgd
from hf_kgd.assistant.single_question import ask
from hf_kgd.documents.reading import Document

pytestmark = pytest.mark.hub

FILLER = " ".join(f"Buoy {number} was painted again in the spring." for number in range(400))
REPORT = f"{FILLER}\n\nMira Voss took over the lighthouse in 1921. She kept two goats and a parrot.\n\n{FILLER}"


@pytest.fixture(scope="module")
def pipe():
    return hf_kgd.load("qa")


def test_a_pronoun_is_resolved_deep_in_a_long_text(pipe):
    found = pipe(question=["Who kept a parrot?", "When did Voss take over the lighthouse?"], context=REPORT)
    assert [answer["answer"] for answer in found] == ["Mira Voss", "1921"]


def test_the_answer_is_a_name_and_not_the_pronoun_that_stands_for_it(pipe):
    context = (
        f"{FILLER}\n\nThe Kestrel is our newest drone. It weighs little. It can fly for fifty minutes.\n\n{FILLER}"
    )
    assert "Kestrel" in pipe(question="What can fly for fifty minutes?", context=context)["answer"]


def test_an_answer_is_found_in_text_without_punctuation(pipe):
    context = REPORT.lower().replace(".", "").replace("\n\n", " ")
    assert pipe(question="When did Voss take over the lighthouse?", context=context)["answer"] == "1921"


def test_a_question_that_the_text_does_not_answer(pipe):
    question = "What is the capital of Peru?"
    assert pipe(question=question, context=REPORT, handle_impossible_answer=True)["answer"] == ""
    assert ask(pipe, question, [Document.from_text("report.txt", REPORT)])["doubtful"]
