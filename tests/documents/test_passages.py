import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_kgd.documents.outline import outline
from hf_kgd.documents.passages import MAX_PASSAGE_LENGTH, split_passages
from hf_kgd.documents.reading import Document

FILLER = "The hen sleeps in the old red barn at night. "
BLOCKS = st.sampled_from(
    [
        "# Head",
        "## Sub",
        FILLER * 3,
        FILLER * 30,
        "Bring:\n\n- a hen\n  - red\n- an owl",
        "Run:\n\n```\nf() {\n  g\n}\n```",
        "| a | b |\n|-|-|\n" + "| 1 | 2 |\n" * 120,
        "1. One.\n2. Two.",
    ]
)


def lead_ins(text, name="a.md"):
    nodes = list(outline(Document.from_text(name, text)))
    return {node.text: None if node.lead_in is None else nodes[node.lead_in].text for node in nodes}


@given(st.lists(BLOCKS, min_size=1, max_size=8), st.sampled_from(["\n", "\r\n", "\r"]))
def test_passages_hold_every_sentence_once_within_one_section_and_the_limit(blocks, line_end):
    text = "\n\n".join(blocks).replace("\n", line_end)
    document = Document.from_text("a.md", text)
    passages = list(split_passages(document))
    assert [node.sentence for passage in passages for node in passage.nodes] == document.sentences
    for passage in passages:
        assert passage.text == text[passage.start : passage.end] and len(passage.text) <= MAX_PASSAGE_LENGTH
        assert {node.sentence.headings for node in passage.nodes} == {passage.headings}
        assert all(node.line == text.count(line_end, 0, node.sentence.start) + 1 for node in passage.nodes)


@pytest.mark.parametrize("block", ["Bring:\n\n- a hen\n- an owl", "Run this.\n\n```\nmake a\nmake b\n```"])
@pytest.mark.parametrize("before", range(18, 24))
def test_a_list_or_a_command_stays_with_its_lead_in_wherever_the_limit_falls(block, before):
    text = f"{FILLER * before}\n\n{block}\n\n{FILLER * 5}"
    assert any(
        block.removesuffix("\n```") in passage.text for passage in split_passages(Document.from_text("a.md", text))
    )


def test_each_part_of_a_long_list_is_read_with_the_lead_in():
    passages = list(split_passages(Document.from_text("a.md", "You may not:\n\n" + f"- {FILLER}\n" * 70)))
    assert len(passages) > 2 and all(passage.plain.startswith("You may not: The hen") for passage in passages)


def test_what_stands_under_a_step_does_not_end_its_list():
    text = "Do this:\n\n1. Open it. Type:\n\n   ```\n   make\n   ```\n\n   Wait.\n\n2. Shut it.\n\nAll done."
    assert lead_ins(text) == {
        "Do this:": None,
        "Open it.": "Do this:",
        "Type:": "Do this:",
        "make": "Type:",
        "Wait.": "Type:",
        "Shut it.": "Do this:",
        "All done.": None,
    }


@pytest.mark.parametrize("marker", ["- ", "  * ", "1) ", "• ", "(a) "])
def test_plain_text_has_lists_too(marker):
    found = lead_ins(f"Never do this:\n{marker}Smoke\n\n{marker}Shout\n\nBe kind.", "a.txt")
    assert list(found.values()) == [None, "Never do this:", "Never do this:", None]


def test_a_lead_in_does_not_reach_past_a_heading():
    assert lead_ins("Allowed:\n\n## Not allowed\n\n- fire")["fire"] is None
