import io
import os
from pathlib import Path

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from tiny_documents import line, lines, pdf

from hf_kgd.documents.reading import Document, parse_document, read_document
from hf_kgd.serving.layout import blocks
from hf_kgd.serving.layout import pdf as pictures
from hf_kgd.serving.layout.blocks import part_at

GUIDE = """\
# The *mill*

Built by **Smith &amp; Sons**. See [the map](https://mill.example/a_b) or run `mill --help`.

## Steps

1. Open the gate.
   - Lift the latch.
2. Start it:

   ```sh
   if wet; then
     mill --slow
   fi
   ```

> It never froze.

| Ticket | Note | Price |
|---|---|---|
| Child | | **9** |
| Adult | all day | 18 |
"""


def words(runs):
    return "".join(run.text for run in runs)


def all_parts(document):
    parts = [part_at(document, 0)]
    while parts[-1].end < len(document.text):
        parts.append(part_at(document, parts[-1].end))
    return parts


def all_runs(parts):
    shown = [block for part in parts for block in part.blocks]
    return [run for block in shown for cell in [block.runs, *sum(block.rows, [])] for run in cell]  # noqa: RUF017


def assert_shown_in_place(document):
    """Each letter that is shown one to one is the document's own, and no sentence is left out."""
    runs = all_runs(all_parts(document))
    for run in runs:
        assert 0 <= run.start <= run.end <= len(document.text)
        if len(run.text) == run.end - run.start:
            pairs = zip(run.text, document.text[run.start : run.end], strict=True)
            assert all(shown == written for shown, written in pairs if shown.isalnum()), run
    for sentence in document.in_order():
        assert any(run.start < sentence.end and sentence.start < run.end for run in runs), sentence


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_is_laid_out_without_its_marks(line_end):
    document = Document.from_text("a.md", GUIDE.replace("\n", line_end))
    *prose, table = part_at(document, 0).blocks
    assert [(block.kind, block.depth, block.marker, words(block.runs)) for block in prose] == [
        ("heading", 0, "", "The mill"),
        ("paragraph", 0, "", "Built by Smith & Sons. See the map or run mill --help."),
        ("heading", 1, "", "Steps"),
        ("item", 0, "1.", "Open the gate."),
        ("item", 1, "", "Lift the latch."),
        ("item", 0, "2.", "Start it:"),
        ("code", 1, "", "if wet; then\n  mill --slow\nfi"),
        ("quote", 0, "", "It never froze."),
    ]
    styled = {style: words(run for run in prose[1].runs if run.style == style) for style in ("strong", "code")}
    assert styled == {"strong": "Smith & Sons", "code": "mill --help"}
    assert table.columns == ["Ticket", "Note", "Price"]
    assert [[words(cell) for cell in row] for row in table.rows] == [["Child", "", "9"], ["Adult", "all day", "18"]]
    assert_shown_in_place(document)


def test_extracted_text_gets_its_lists_and_tables_back():
    long = "very " * 200 + "long"
    page = f"""<ol start=4><li>Open it.<li>Shut it.</ol>
        <table><tr><th>Name<th>Age<th>Note<tr><td>Ada<td>36<td>{long}<tr><td>Bo<td>7<td>none</table>
        <p>Hours:<table><tr><th>Opens<td>at ten<tr><th>Closes<td>at six</table>"""
    document = parse_document("a.html", page.encode())
    first, second, people, _, hours = part_at(document, 0).blocks
    assert [(item.marker, words(item.runs)) for item in (first, second)] == [("4.", "Open it."), ("5.", "Shut it.")]
    assert people.columns == ["Name", "Age", "Note"]
    assert [[words(cell) for cell in row] for row in people.rows] == [["Ada", "36", long], ["Bo", "7", "none"]]
    assert [[words(cell) for cell in row] for row in hours.rows] == [["Opens", "at ten"], ["Closes", "at six"]]
    assert_shown_in_place(document)


PIECES = ["# ", "- ", "1. ", "> ", "```", "    ", "|", "|-|-|", "\n", "\n\n", "\r\n", "**", "`", "[a](b)", ":", "&lt;"]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES, "Ada ", "It is old. ", "😀", "שלום "]), max_size=40).map("".join),
    st.sampled_from(["a.md", "a.txt"]),
)
def test_the_parts_tile_any_text_and_keep_its_offsets(text, name):
    document = Document.from_text(name, f"{text}\n\nThe end.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "PART_SENTENCES", 2)
        for part in all_parts(document):
            assert part_at(document, part.start) == part == part_at(document, part.end - 1)
        assert_shown_in_place(document)


def test_a_part_of_one_endless_paragraph_stays_small():
    document = Document.from_text("a.txt", "The mill is old. " * 5000)
    part = part_at(document, 40_000)
    assert part.start <= 40_000 < part.end and words(all_runs([part])).count("mill") <= 2 * blocks.PART_SENTENCES


@pytest.mark.real_data
def test_public_files_are_shown_in_place():
    for file in sorted(Path(os.environ["HF_KGD_DATA"], "files/public").iterdir()):
        assert_shown_in_place(read_document(file))


def marked(content, page, words, last=False):
    """The boxes of the words, in points from the top left corner of an upright page."""
    document = parse_document("a.pdf", content)
    start = document.text.rindex(words) if last else document.text.index(words)
    _, boxes = pictures.boxes(content, document, page, start, start + len(words))
    return [(612 * left, 792 * top, 612 * right, 792 * bottom) for left, top, right, bottom in boxes]


def test_the_cited_words_are_marked_and_not_their_twins():
    content = pdf(
        lines("A first page."),
        lines("Greta built it.") + lines("Then Greta left.", 300) + lines("Greta built it.", 500),
    )
    [(left, top, right, bottom)] = marked(content, 2, "Greta left")
    assert 95 < left < right < 150 and top < 298 < bottom < 310
    assert 485 < marked(content, 2, "Greta built", last=True)[0][1] < 500
    assert marked(content, 1, "Greta left") == []


def test_a_sentence_is_marked_across_lines_and_ligatures():
    content = pdf(lines("The mill that stands by the old bridge was \x01nally\n\x01nished in 1902."))
    assert [round(box[3], -1) for box in marked(content, 1, "finally finished")] == [100, 120]


def test_a_tables_value_is_marked_in_its_row():
    rows = [
        ("Kind of ticket", "Price in pounds", "Days"),
        ("Adult", "18", "2"),
        ("Child", "9", "18"),
        ("Dog", "3", "1"),
    ]
    cells = [
        line(text, 100 + 16 * y, 72 + 150 * x, bold=not y) for y, row in enumerate(rows) for x, text in enumerate(row)
    ]
    content = pdf(b"".join(cells))
    assert "Days: 18" in parse_document("a.pdf", content).text
    [(left, top, _, bottom)] = marked(content, 1, "18", last=True)
    assert left == pytest.approx(372, abs=2) and top < 130 < bottom


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_the_boxes_cover_the_ink_of_a_turned_and_cropped_page(turn):
    original = pypdfium2.PdfDocument(pdf(lines("Greta built the mill")))
    original[0].set_rotation(turn)
    original[0].set_cropbox(50, 500, 400, 750)
    original.save(saved := io.BytesIO())
    content = saved.getvalue()
    picture = Image.open(io.BytesIO(pictures.picture(content, 1))).convert("L")
    assert picture.getextrema()[0] < 100
    for box in pictures.boxes(content, parse_document("a.pdf", content), 1, 0, 100)[1]:
        picture.paste(255, [round(own * side) for own, side in zip(box, picture.size * 2, strict=True)])
    assert picture.getextrema()[0] > 100
