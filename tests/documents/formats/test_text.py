import textwrap

import pytest

from hf_kgd import InputError
from hf_kgd.documents.sentences import split_sentences, written_span

CLEAN = [
    "The well-known tower at Kestrel Point was built for Smith & Sons by Dr. Ada Voss.",
    "It opened in 1874.",
    "Captain Tomas Reed kept its café until the Great Storm of November 1923.",
]


@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_no_width_of_wrapping_changes_the_sentences(markdown, line_end):
    for width in range(20, 90):
        text = "\ufeff" + textwrap.fill(" ".join(CLEAN), width).replace("\n", line_end)
        assert [sentence.plain for sentence in split_sentences(text, markdown)] == CLEAN, width


@pytest.mark.parametrize(
    "changes",
    [
        {"Dr.": "**Dr.**", "1874.": "_1874._"},
        {"Ada": "**Ada", "opened": "opened**"},
        {"&": "&amp;", "é": "&eacute;", ". It": ".&nbsp;It"},
        {"Ada Voss.": "[Ada Voss.](http://a.b/c_(d) 'e')", "1874": "`1874`"},
        {"Ada Voss": "[Ada Voss][voss]", "1923.": "1923.\n\n[voss]: http://a.b"},
        {"Ada": "<b>Ada</b>", "It ": "<!-- Not this. -->It ", "1874": "1874<script>go('Now. Then')</script>"},
        {"The": "<style>\np {}\n</style>\n<div align=center><p>The", ". It": ".</p><p>It"},
        {"Point": "Point[^a]", "1874.": "1874.[^2]", "The": "[^a]:\n[^2]: The"},
        {"1874": "<del>1847</del> 1874"},
        {"The": "> The", " was": "\n> was"},
    ],
)
def test_marks_change_no_sentence_and_an_answer_leads_back_through_them(changes):
    text = " ".join(CLEAN)
    for clean, marked in changes.items():
        text = text.replace(clean, marked)
    sentences = split_sentences(text, markdown=True)
    assert [sentence.plain for sentence in sentences] == CLEAN
    for sentence, word in zip(sentences, ["Voss", "1874", "Tomas Reed"], strict=True):
        start = sentence.plain.index(word)
        assert text[slice(*written_span(text, sentence, start, start + len(word)))] == word


def test_footnotes_are_text_and_raised_numbers_stay_apart(plain):
    text = "It gives 10<sup>6</sup> candela[^1], not [^x].[^b]\r\n\r\n[^1]: Measured\r\n[^b]: by Ada Voss"
    assert plain("a.md", text) == ["It gives 10^6 candela, not [^x].", "Measured", "by Ada Voss"]


def test_a_header_too_long_to_repeat_is_read_once_in_full(plain):
    name = "A very " * 20 + "long name"
    assert plain("a.md", f"| {name} | Price |\n|-|-|\n| Adult | 18 |")[0] == f"{name}; Price"


def test_a_row_is_read_with_its_header_and_cited_as_written():
    text = "| Ticket | **Price** | Note |\n|---|--:|---|\n| Adult | 18 | a \\| b |\n| Child | | *free* |\n"
    adult, child = split_sentences(text, markdown=True)
    assert [adult.plain, child.plain] == ["Ticket: Adult, Price: 18, Note: a | b.", "Ticket: Child, Note: free."]
    assert text[child.start : child.end] == "| Child | | *free* |"
    assert text[slice(*written_span(text, adult, 15, 24))] == "18"  # "Price: 18"


@pytest.mark.parametrize(
    "lines",
    [
        ["Address: 14 Harbour Road, Kestrel Point, Northshire", "Phone: 555 0100"],
        ["adult ticket for the tower and the museum\t18 euros", "child ticket\t9 euros"],
        ["Opening hours of the museum", "It opens at nine."],
    ],
)
def test_lines_that_stand_alone_do_not_run_together(plain, lines):
    assert plain("a.txt", "\n".join(lines)) == [" ".join(line.split()) for line in lines]


def test_underlined_headings_and_headings_over_nothing(read):
    assert [(s.headings, s.plain) for s in read("a.txt", "Hours\n=====\nNine to five")] == [
        (("Hours",), "Nine to five")
    ]
    assert [s.plain for s in read("a.md", "# Call Ada\n# Hours\nNine to five")] == ["Call Ada", "Nine to five"]


def test_a_paragraph_longer_than_the_parsers_windows_is_cut_as_a_short_one(plain):
    assert plain("a.md", " ".join(CLEAN * 300).replace("Ada", "*Ada*")) == CLEAN * 300


def test_deep_nesting_is_refused_and_not_dropped(read):
    with pytest.raises(InputError, match=r"a\.md: line 1 is nested 100 deep"):
        read("a.md", ">" * 150 + " Deep.")


@pytest.mark.parametrize(
    "value", ["2*3*4", "a*b*c", "2**8 or 3**2", "(1+2)*3*(4)", "__init__.py", "__name__", "*.tmp,*.bak", "src/*/t/*.py"]
)
def test_stars_and_underscores_within_a_value_are_not_emphasis(plain, value):
    assert plain("a.md", f"It is *only* {value} **here**.") == [f"It is only {value} here."]


def test_code_keeps_what_would_be_a_bullet_in_prose(read):
    sentences = read("a.md", "Write:\n\n```yaml\n- name: a\n```\n\n| a | b |\n|-|-|\n| 1 | 2 |")
    assert [(one.kind, one.plain) for one in sentences] == [
        ("prose", "Write:"),
        ("code", "- name: a"),
        ("row", "a: 1, b: 2."),
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "It has ~~60~~ 70 beds.",
        "It has ~~**60** rooms. Or [more](a)~~ 70 beds.",
        "It has <s>60</s> <span style='text-decoration:line-through'>65</span> 70 beds.",
        "It has 70<sup>[2](#note)</sup> beds.",
        "It has <math><mn>70</mn></math> beds.",
    ],
)
def test_struck_text_and_marks_of_notes_are_not_read(marked):
    [sentence] = split_sentences(marked, markdown=True)
    assert sentence.plain == "It has 70 beds."
    assert "70" in marked[slice(*written_span(marked, sentence, 7, 9))]


@pytest.mark.parametrize(
    "text",
    [
        "The lamp was lit by Ada\nVoss in 1874.",
        "We sailed with the\nold Captain\nTomas Reed.",
        "The fee is now\n55 euros.",
    ],
)
def test_a_line_runs_on_into_a_name_or_a_number(plain, text):
    assert plain("README", text) == [text.replace("\n", " ")]


def test_a_line_that_ends_in_a_persons_title_goes_on(plain):
    assert plain("a.txt", "Ask Dr.\nReed today.") == ["Ask Dr. Reed today."]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    "text",
    [
        "Keep the fish at\n- 18 degrees.",
        "The cold room reads\n- 18 today.",
        "Cold room\n-18 degrees.",
        "It lies between\n- 18 and\n- 20 degrees.",
        "The error is\r\n+ 0.5 mm.",
        "- Keep the fish at\n  - 18 degrees.",
        "Our director, Maria\nLopez, signed it.",
        "Please call Maria\nLopez today.",
    ],
)
def test_a_short_line_parts_no_sign_and_no_name(plain, name, text):
    assert plain(name, text) == [" ".join(text.removeprefix("- ").split())]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It applies to\n- 2 adults\n- 3 children", ["It applies to", "2 adults", "3 children"]),
        ("Bring:\n- 2 eggs", ["Bring:", "2 eggs"]),
        ("- Fruit\n  - 2 pears", ["Fruit", "2 pears"]),
        ("- eggs and\n- 2 pears", ["eggs and", "2 pears"]),
        ("NET SALES\nSales rose.", ["NET SALES", "Sales rose."]),
        ("Ada Reed\nHarbour Road\nWick", ["Ada Reed", "Harbour Road", "Wick"]),
        ("Ada Reed  \nManager of the quay.", ["Ada Reed", "Manager of the quay."]),
    ],
)
def test_separate_entries_stay_apart(plain, name, text, expected):
    assert plain(name, text) == expected


def test_a_soft_break_in_markdown_ends_no_sentence(plain):
    assert plain("a.md", "Contact Maria\nLopez for keys.") == ["Contact Maria Lopez for keys."]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("gap", "between"), [("\n", "\n"), ("\n", "\n\n"), ("\n\n", "\n\n")])
def test_a_definition_follows_its_term(line_end, gap, between):
    text = f"**Bail**{gap}: 9 euros{gap}:   in cash{between}Key{gap}: at the\n  desk\n\nThe end.".replace(
        "\n", line_end
    )
    found = split_sentences(text, markdown=True)
    assert [one.plain for one in found] == ["Bail: 9 euros", "Bail: in cash", "Key: at the desk", "The end."]
    assert text[slice(*written_span(text, found[1], 9, 13))] == "cash"


@pytest.mark.parametrize("gap", ["", "\n", "\n\n", "\n\n    "])
def test_an_html_table_in_markdown_has_its_names(gap):
    rows = [
        "<th>Boat<th>Day<th>Fare",
        "<td rowspan=2> Gull </td><td>Mon<td><s>3</s> <b>4</b>",
        "<td>Tue<td>5</td></tr>",
    ]
    text = f"<table><caption>Fares</caption>{gap}<tr>{f'{gap}<tr>'.join(rows)}{gap}</table>\nCash only.\n\nThe end."
    found = split_sentences(text, markdown=True)
    expected = ["Fares", "Boat: Gull, Day: Mon, Fare: 4.", "Boat: Gull, Day: Tue, Fare: 5.", "Cash only.", "The end."]
    assert [one.plain for one in found] == expected
    assert text[slice(*written_span(text, found[2], 28, 29))] == "5"


def test_a_header_with_no_rows_is_read(plain):
    assert plain("a.md", "| Boat | Fare |\n|-|-|\n\n<table><tr><th>Gull</table>") == ["Boat; Fare", "Gull"]


def test_an_html_table_in_markdown_loses_no_text_and_shows_none_that_is_hidden(plain):
    assert "Ask" in plain("a.md", "<table><tr>Ask<td>Gull</table>")[0]
    assert plain("a.md", "<div style='display:none'><table><tr><td>Gull</table></div>Shown.") == ["Shown."]


def test_a_term_of_several_sentences_is_read_whole(plain):
    assert plain("a.md", "Lost a key? Or two?\n: Ask Ada.") == ["Lost a key?", "Or two?", "Ask Ada."]
