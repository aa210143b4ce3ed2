from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_ner import biographies, name_givers, row

from hf_kgd import InputError, TypeSwaps
from hf_kgd.data.swaps import ner

PIECES = [
    "Ada Lovelace",
    "Lovelace",
    "G\xf6del",
    "Oslo",
    "Yale University",
    "France",
    "1843",
    "1914-18",
    "1920s",
    "May",
]
PIECES += [
    "3 May",
    "Sept. 21st",
    " on Friday then ",  # Beside a capital it would be a name, as in Good Friday, and then no weekday is swapped.
    "2,500",
    "0.75",
    "six years",
    "an",
    "met",
    "\u0130\xdf",
    "\U0001f600",
    "\u5e74",
]
TEXTS = st.lists(
    st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.sampled_from([" ", " ", ", ", ". ", "\r\n", "-", ""])),
    min_size=1,
    max_size=8,
).map(lambda pairs: "".join(piece + gap for piece, gap in pairs) + " x")


@pytest.fixture(scope="module")
def loaded_once(ner_model):
    """The NER model's folder. Loading it for each example would take longer than the examples."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hf_kgd.data.swaps.swapper.NerFinder", cache(ner.NerFinder))
        yield ner_model


@settings(max_examples=150)
@given(st.data(), TEXTS, TEXTS, st.booleans())
def test_every_offset_is_exact_and_every_row_is_new(loaded_once, data, question, text, swap_all):
    context = f"On Monday we saw {text}"
    edges = st.lists(st.integers(0, len(context)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = [span for span in data.draw(st.lists(edges, max_size=2)) if any(map(str.isalnum, context[slice(*span)]))]
    spans = [(start, end) for start, end in spans if start > 9] + [(3, 9)]  # Monday can always be swapped.
    answers = {"text": [context[start:end] for start, end in spans], "answer_start": [start for start, _ in spans]}
    source = {"id": "q", "question": question, "context": context, "answers": answers}
    [new] = TypeSwaps([source, *name_givers()], ner_model=loaded_once, swap_all=swap_all).draw(1)
    assert len(new["answers"]["text"]) == len(spans)
    for answer, start in zip(*new["answers"].values(), strict=True):
        assert new["context"][start : start + len(answer)] == answer != ""
    assert new["context"] != context
    assert (new["question"], new["answers"]["text"]) != (question, answers["text"])


def test_the_seed_alone_decides_the_rows(ner_model):
    rows = biographies(120)
    swaps = TypeSwaps(rows, ner_model=ner_model, num_proc=1)
    other, first = swaps.draw(60, seed=2), swaps.draw(60, seed=1)
    assert first != other
    assert TypeSwaps(rows, ner_model=ner_model, num_proc=2).draw(60, seed=1) == first


def test_a_paragraph_is_analysed_once_and_only_when_drawn(ner_model, monkeypatch):
    read, mentions = [], ner.NerFinder.mentions
    monkeypatch.setattr(ner.NerFinder, "mentions", lambda self, text: read.append(text) or mentions(self, text))
    swaps = TypeSwaps(biographies(200), ner_model=ner_model)
    assert not read
    swaps.draw(70)
    assert 70 <= len(read) < 80  # A few swaps come out as one of the real rows.
    assert len({new["id"] for new in swaps.draw(500, seed=1)}) == 500
    assert len(read) == len(set(read)) == 200


def test_a_source_that_runs_out_says_how_many_it_gave():
    swaps = TypeSwaps([row("When?", "It was on Monday.", "Monday")], ner_model="none")
    assert len({new["context"] for new in swaps.draw(6)}) == 6
    with pytest.raises(InputError, match="gave only 6 distinct swaps of the 7"):
        swaps.draw(7)


def test_a_question_without_an_answer_keeps_none():
    [new] = TypeSwaps([row("Who left in 1990?", "It rained in 1990.")], ner_model="none").draw(1)
    assert new["answers"] == {"text": [], "answer_start": []}
    assert new["question"][-5:-1] == new["context"][-5:-1] != "1990"
