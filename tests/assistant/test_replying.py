from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_kgd.assistant.indexing.entries import entries_of
from hf_kgd.assistant.replying.citing import cite_span, with_whole_values
from hf_kgd.assistant.replying.excerpt import MAX_LENGTH, MAX_SOURCE_LENGTH, excerpt_around
from hf_kgd.assistant.replying.section import REACH, Section
from hf_kgd.assistant.replying.wording import GOES_ON, quote, reword
from hf_kgd.documents.reading import Document

CODE = "   ```sh\n   sow {\n     beans\n\n   }\n   ```"
STEPS = f"To sow:\n\n1. Dig. Go deep.\n2. Run:\n\n{CODE}\n\n3. Water it.\n\nThe pig stays."
ALL_STEPS = "To sow:\n1. Dig. Go deep.\n2. Run:\n    sow {\n      beans\n\n    }\n3. Water it."


def excerpt_of(text, chosen, how_to=False, also=(), name="a.md"):
    """The excerpt when the ranker has chosen the sentence that holds `chosen`, with those of `also` as likely."""
    entries = [replace(own, id=n) for n, own in enumerate(entries_of(Document.from_text(name, text), ()))]
    places = [(entry, node) for entry in entries for node in entry.passage.nodes]
    (entry, node), *others = (next(own for own in places if word in own[1].text) for word in (chosen, *also))
    likely = node, *(other for _, other in others)
    probabilities = {own.number: 0.3 * (own in likely) for own in entry.passage.nodes}
    return excerpt_around(
        Section(entry, [own for own in entries if abs(own.id - entry.id) <= REACH]), node, probabilities, how_to
    )


def response(text, chosen, **options):
    return quote(excerpt_of(text, chosen, **options), lambda start, end: text[start:end])


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("The hen is red. The **owl** is old. The pig is pink.", "owl", "The owl is old."),
        ("## Fine\n\n- Tea.\n\n## Banned\n\n- Fire.\n- Pets.", "Pets", "Banned\n- Pets."),
        ("# Banned\n\n## Indoors\n\nSuch as:\n\n- Fire.\n- Pets.", "Pets", "Banned > Indoors\nSuch as:\n- Pets."),
        ("Hello all. You must not:\n\n1. shout;\n2. run.", "run", "You must not:\n2. run."),
        ("Never:\n\n- lend\n  - keys\n  - cards\n- shout", "cards", "Never:\n- lend\n  - cards"),
        ("Bring these:\n\n- a hen\n- an owl\n\nThe pig stays.", "Bring", "Bring these:\n- a hen\n- an owl"),
        ("The barn is very old.\n\n- a hen\n- an owl", "barn", "The barn is very old."),
        ("Start it so.\n\n```\ncd app\nmake  *.o\n```", "make", "Start it so.\n    cd app\n    make  *.o"),
        ("Start it so.\n\n```\ncd app\n```\n\nThe pig stays.", "Start", "Start it so.\n    cd app"),
        ("## Fees\n\n| Who | Fee |\n|-|-|\n| Adult | 6 |\n| Child | 3 |", "Child", "Fees\nWho: Child, Fee: 3."),
        ("Hens sleep at night. The mill is old. It has two doors.", "doors", "The mill is old. It has two doors."),
        ("Dogs may come in. However, not on Sundays. Hens lay.", "Dogs", "Dogs may come in. However, not on Sundays."),
        ("## Is it red?\n\nNo. The fox is blue. Hens lay eggs here.", "No.", "Is it red?\nNo. The fox is blue."),
        ("Is the fox red? The fox is blue. Is it old? Yes.", "red", "Is the fox red? The fox is blue."),
        ("Allowed:\n- tea\n- cake\nForbidden:\n- fire\n- pets", "pets", "Forbidden:\n- pets"),
        (
            "Never do these. Ask in any doubt.\n\n- Sell it\n- Lend it",
            "Sell",
            "Never do these. Ask in any doubt.\n- Sell it",
        ),
        ("4. Staff must not:\n(a) sell;\n(b) lend.\n5. Be kind.", "lend", "4. Staff must not:\n(b) lend."),
        ("4. Staff must not:\n\n4.1 Sell keys.\n\n4.2 Lend keys.", "Lend", "4. Staff must not:\n4.2 Lend keys."),
        ("## Not OK\n\nSmoking.\n\nSelling your laptop.", "Selling", "Not OK\nSelling your laptop."),
        ("## Not OK\n\n### Smoking\n\n### Selling", "Selling", "Not OK\nSelling"),
        ("Never do the following:\n\nLend keys.\n\nSell keys.", "Sell", "Never do the following:\nSell keys."),
        ("You may go if:\n\n- it is dry\n- it is day", "dry", "You may go if:\n- it is dry\n- it is day"),
        ("You may return goods.\n\nHowever, not food.", "goods", "You may return goods.\nHowever, not food."),
        (
            "The mill is old. It is red. It is tall. It has doors.",
            "doors",
            "The mill is old. [...] It is tall. It has doors.",
        ),
        ("The disk may be new. If so, wipe it now.", "wipe", "The disk may be new. If so, wipe it now."),
        ("To clean up, run `rm -rf ./build` here. Hens lay eggs.", "clean", "To clean up, run rm -rf ./build here."),
        ("> Run:\n>\n> ```\n> make a\n> make b\n> ```", "make b", "Run:\n    make a\n    make b"),
        ("Is the fox red? Yes. Is it old? No.", "Yes", "Is the fox red? Yes."),
    ],
)
def test_a_quotation_stands_alone_and_says_no_more(text, chosen, expected):
    assert response(text, chosen) == expected


@pytest.mark.parametrize("chosen", ["To sow", "deep", "beans", "Water"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_how_to_has_all_its_steps_whichever_is_chosen(chosen, line_end):
    assert response(STEPS.replace("\n", line_end), chosen, how_to=True) == ALL_STEPS


def test_another_question_gets_one_step():
    assert response(STEPS, "Water") == "To sow:\n3. Water it."


def test_steps_run_on_past_the_passage_but_the_first_source_does_not():
    text = "To sow:\n\n" + "".join(f"{number}. Dig hole number {number} in the far field.\n" for number in range(1, 61))
    excerpt = excerpt_of(text, "number 30 ", how_to=True)
    first, *others = excerpt.runs
    assert len(excerpt.nodes) == sum(map(len, [first, *others])) == 61 and not excerpt.goes_on
    assert excerpt.chosen in first and set(first) <= set(excerpt.entry.passage.nodes)
    assert first[-1].sentence.end - first[0].sentence.start <= MAX_SOURCE_LENGTH


def test_a_list_that_is_quoted_in_part_says_so():
    said = response("Bring:\n\n" + "- a red hen from the far field\n" * 400, "Bring")
    assert said.endswith(GOES_ON) and len(said) < MAX_LENGTH + 100


def test_a_neighbour_that_is_as_likely_is_quoted_too():
    text = "Hens lay many eggs. Owls hunt at night. Pigs dig for roots. Cats nap all day."
    assert response(text, "Owls", also=["Pigs"]) == "Owls hunt at night. Pigs dig for roots."
    assert response(text, "Owls") == "Owls hunt at night."


def test_a_sentence_that_was_read_in_parts_keeps_its_closing_condition():
    sentence = "You may bring " + "a hen, an owl, " * 60 + "unless it rains."
    assert response(f"Hens lay many eggs. {sentence}", "You may") == sentence


def test_the_generator_words_prose_alone_and_must_keep_the_answer(pipe, monkeypatch):
    monkeypatch.setattr("hf_kgd.assistant.replying.wording.write_replies", lambda *_: ["It is red."])
    prose = excerpt_of("The fox is red.", "fox")
    assert [reword(pipe, "?", prose, 1.0, answer) for answer in ("red", "fox")] == ["It is red.", None]
    assert reword(pipe, "?", excerpt_of(STEPS, "Water"), 1.0, "") is None


@given(
    st.lists(st.sampled_from(["Ada", "**Voss**", "*a b*", "`x`", "R&amp;D", "[lamp](u.md)", "1887", "é"]), min_size=2)
)
def test_a_word_is_placed_through_markup(words):
    text = "So " + "\r\n".join(f"w{number} {word}" for number, word in enumerate(words[:12])) + " end."
    for word in (f"w{number}" for number in range(len(words[:12]))):
        node = excerpt_of(text, f"{word} ").chosen
        start = node.sentence.plain.index(f"{word} ")
        found = cite_span("a.md", node, start, start + len(word))
        assert (found["text"], found["start"]) == (word, text.index(f"{word} "))


@pytest.mark.parametrize(
    ("part", "whole"),
    [("ada@mill", "ada@mill.example"), ("x.ex", "https://x.example/a.b"), ("3", "2*3*4"), ("18", "-18"), ("or", "or")],
)
def test_an_answer_never_ends_inside_a_value(part, whole):
    text = "Ask ada@mill.example or see https://x.example/a.b, 2*3*4, -18."
    assert text[slice(*with_whole_values(text, text.index(part), text.index(part) + len(part)))] == whole


@pytest.mark.parametrize("chosen", ["To reset", "Unplug", "light", "Hold"])
@pytest.mark.parametrize(("one", "two"), [("1.", "2."), ("Step 1:", "Step 2:")])
def test_a_remark_between_steps_does_not_end_them(chosen, one, two):
    steps = f"To reset:\n\n{one} Unplug it.\n\nThe light goes out.\n\n{two} Hold the button."
    assert response(f"{steps}\n\nThe pig stays.", chosen, how_to=True) == steps.replace("\n\n", "\n")


def test_code_in_plain_text_keeps_its_lines():
    code = "    def f(x):\n        return 1"
    assert response(f"Write:\n\n{code}\n\nThe pig stays.", "Write", name="a.txt") == f"Write:\n{code}"


def test_a_list_that_outruns_the_passages_at_hand_says_so():
    assert response("See:\n\n" + f"- [a](https://x.example/{'a' * 400})\n" * 60, "See").endswith(GOES_ON)
