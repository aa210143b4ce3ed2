import pytest
from tiny_documents import PICTURE, line, lines, pdf

from hf_kgd import InputError
from hf_kgd.documents import reading
from hf_kgd.documents.formats import pdf_ocr, pdf_pages
from hf_kgd.documents.sentences import page_at


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    monkeypatch.setattr(pdf_ocr, "is_installed", lambda: False)


def test_sentences_cross_lines_and_pages_past_headers_and_footnotes(read):
    bodies = [
        line("The Tower", 80, size=18)
        + lines("The \1rst light-\nhouse on the reef was a well-\nknown work of the engineer")
        + line("A footnote.", 700, size=8),
        lines("Ada Voss. It opened in 1874.") + line("Keepers", 140, bold=True) + lines("Reed kept it.", 154),
        lines("He left in 1923."),
    ]
    pages = (line("Kestrel Trust", 40) + body + line(f"Page {n} of 3", 760) for n, body in enumerate(bodies, 1))
    assert [(s.page, " > ".join(s.headings), s.plain) for s in read("A.PDF", pdf(*pages))] == [
        (1, "The Tower", "The first lighthouse on the reef was a well-known work of the engineer Ada Voss."),
        (2, "The Tower", "It opened in 1874."),
        (1, "The Tower", "A footnote."),
        (2, "The Tower > Keepers", "Reed kept it."),
        (3, "The Tower > Keepers", "He left in 1923."),
    ]


def test_pages_that_differ_only_in_a_number_keep_their_text(plain):
    texts = [f"The key is in room {number}." for number in (1, 2, 3)]
    assert plain("a.pdf", pdf(*map(lines, texts))) == texts


def test_a_sentence_in_every_footer_is_kept_once(plain):
    pages = (lines(text) + line("Call 555 for help.", 760) for text in ["One.", "Two.", "Three."])
    assert plain("a.pdf", pdf(*pages)) == ["One.", "Two.", "Three.", "Call 555 for help."]


def test_columns_are_read_one_after_the_other(plain):
    page = lines("The tower on the reef was built\nin stone by the young engineer")
    page += lines("Ada Voss, who had lost her only\nbrother there.", x=320)
    assert plain("a.pdf", pdf(page)) == [
        "The tower on the reef was built in stone by the young engineer Ada Voss, who had lost her only brother there."
    ]


def test_items_addresses_and_rows_stand_alone(plain):
    page = lines("• warm clothing for the crossing to\n   the island\n• boots\n\n14 Harbour Road\nKestrel Point")
    for y, row in (220, ["Ticket", "Price"]), (236, ["Adult", "18 euros"]), (252, ["Season pass", "free"]):
        page += b"".join(line(cell, y, x, bold=y == 220) for cell, x in zip(row, [72, 200], strict=True))
    assert plain("a.pdf", pdf(page + line("for members", 265, 200))) == [
        "warm clothing for the crossing to the island",
        "boots",
        "14 Harbour Road",
        "Kestrel Point",
        "Ticket: Adult, Price: 18 euros.",
        "Ticket: Season pass, Price: free for members.",
    ]


def test_cells_that_wrap_stay_in_their_row(plain):
    rows = {100: ["Name", "Duties", "Phone"], 120: ["Ada\nVoss", "Tends the lamp\nand the lens", "555"]}
    rows[154] = ["Tomas Reed", "Boats", "556"]
    page = b"".join(lines(cell, y, x=72 + 110 * n) for y, row in rows.items() for n, cell in enumerate(row))
    assert plain("a.pdf", pdf(page)) == [
        "Name: Ada Voss, Duties: Tends the lamp and the lens, Phone: 555.",
        "Name: Tomas Reed, Duties: Boats, Phone: 556.",
    ]


def test_a_dotted_line_is_a_row_unless_it_is_of_the_contents(plain):
    front = lines("1 Dishes ............ 2\n\nEat well.")
    menu = line("1. Dishes", 80, size=18) + lines("Soup of the day ............ 2\nfish . . . . . . . . . 12.50 euros")
    assert plain("a.pdf", pdf(front, menu)) == ["Eat well.", "Soup of the day: 2", "fish: 12.50 euros"]


def test_a_statement_in_bold_is_no_heading(plain):
    page = line("Total due: 420 euros", 80, bold=True) + lines("Please pay within thirty days of this letter.")
    assert plain("a.pdf", pdf(page))[0] == "Total due: 420 euros"


def test_drawn_bullets_part_items(plain):
    dots = b"62 694 3 3 re f 62 680 3 3 re f "
    assert plain("a.pdf", pdf(dots + lines("warm boots\ndry socks"))) == ["warm boots", "dry socks"]


def test_raised_digits_do_not_join_a_number(plain):
    page = b"BT /F0 11 Tf 72 700 Td (It gives 10) Tj 4 Ts (6) Tj 0 Ts ( candela.) Tj 4 Ts (2) Tj 0 Ts ( Yes.) Tj ET"
    assert plain("a.pdf", pdf(page)) == ["It gives 10^6 candela.", "Yes."]


def test_a_footnotes_number_does_not_join_its_first_word(plain):
    page = b"BT /F0 11 Tf 72 700 Td 4 Ts (1) Tj 0 Ts (Closed on the 1st and 2nd.) Tj ET"
    assert plain("a.pdf", pdf(page)) == ["1 Closed on the 1st and 2nd."]


def test_an_address_keeps_the_hyphen_at_which_it_wraps(plain):
    assert plain("a.pdf", pdf(lines("See www.example.org/opening-\nhours today."))) == [
        "See www.example.org/opening-hours today."
    ]


def test_a_page_that_is_turned_reads_as_an_upright_one(plain):
    page = line("Hours", 400, size=18) + lines("It opens at nine and\ncloses at five.\n\nDogs stay outside", 430)
    assert plain("a.pdf", pdf(b"0 1 -1 0 612 0 cm " + page)) == plain("a.pdf", pdf(page))


def test_scanned_pages_are_named_and_the_rest_is_read(read, monkeypatch):
    warnings = []
    monkeypatch.setattr(reading.logger, "warning", warnings.append)
    assert [s.page for s in read("a.pdf", pdf(PICTURE, PICTURE, b"", lines("Text."), PICTURE))] == [4]
    assert "a.pdf: pages 1-2, 5 are scanned" in warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf(PICTURE), r"is scanned.*pip install .*\[ocr\]"),
        (pdf(PICTURE + line("Scanned by an app", 780)), "is scanned"),
        (pdf(lines("Text."), locked=True), "locked with a password"),
        (pdf(lines("Text."))[:100], "damaged"),
        (b"<html>Not found</html>", "not a PDF"),
        (pdf(b""), "is empty"),
        (b"", "is empty"),
        (pdf(*[b""] * 4), "4 pages, and the limit is 3"),
    ],
    ids=range(8),
)
def test_bad_files_are_named(read, monkeypatch, content, message):
    monkeypatch.setattr(pdf_pages, "MAX_PAGES", 3)
    with pytest.raises(InputError, match=rf"a\.pdf.*{message}"):
        read("a.pdf", content)


def test_each_word_of_a_sentence_knows_its_page(document):
    read = document("a.pdf", pdf(lines("It is old. The tower was built by the"), lines("engineer Ada Voss.")))
    assert [page_at(read.sentences[1], read.text.index(word)) for word in ("built", "engineer", "Voss")] == [1, 2, 2]
    assert read.sentences[0].page_break is None


# In "Pay 99 77 now.", the 99 runs from 94 to 106, on a baseline at 692.
@pytest.mark.parametrize(
    ("drawing", "annotations", "expected"),
    [
        (b"94 695 m 106.5 695 l S", [], "Pay 77 now."),
        (b"94 695 12.5 0.6 re f", [], "Pay 77 now."),
        (b"94 695 m 106.5 695 l 300 100 m 400 100 l S", [], "Pay 77 now."),
        (
            b"",
            ["/Subtype /StrikeOut /Rect [94 689 107 702] /QuadPoints [94 702 107 702 94 689 107 689]"],
            "Pay 77 now.",
        ),
        (b"94 690.5 m 106.5 690.5 l S", [], "Pay 99 77 now."),
        (b"20 695 m 590 695 l S", [], "Pay 99 77 now."),
    ],
)
def test_text_under_a_line_is_struck_out(plain, drawing, annotations, expected):
    assert plain("a.pdf", pdf(line("Pay 99 77 now.", 100) + drawing, annotations=annotations)) == [expected]


def test_a_forms_values_follow_their_labels(plain):
    page = line("Name", 100) + line("Town:", 100, 300) + line("Boat", 130) + line("Insured", 200, 90)
    fields = [
        "/FT /Tx /T (a) /V (Zoë Reed) /Rect [120 688 280 704]",
        "/FT /Ch /Ff 131072 /T (b) /Opt [[(1) (Hull)] [(2) (Wick)]] /V (2) /Rect [340 688 480 704]",
        "/FT /Tx /T (c) /V (Gull) /Rect [72 640 280 656]",
        "/FT /Btn /T (d) /V /Yes /AS /Yes /AP << /N << /Yes 4 0 R >> >> /Rect [72 590 84 602]",
        "/FT /Tx /T (e) /TU (Berth) /V (12) /Rect [72 300 280 316]",
        "/FT /Tx /T (f) /F 2 /V (Hidden) /Rect [72 200 280 216]",
    ]
    content = pdf(page, annotations=[f"/Subtype /Widget {field}" for field in fields])
    assert plain("a.pdf", content) == ["Name: Zoë Reed", "Town: Wick", "Boat: Gull", "☒ Insured", "Berth: 12"]


def test_clauses_keep_their_numbers_and_items_their_depth(document):
    page = b"".join(line(f"4.{n}", 80 + 20 * n) + line("Rent is due.", 80 + 20 * n, 110) for n in (1, 2))
    page += line("1. Pack", 200) + line("• boots", 220, 90) + line("2. Go", 240)
    expected = ["4.1 Rent is due.", "4.2 Rent is due.", "1. Pack", "  - boots", "2. Go"]
    assert document("a.pdf", pdf(page)).text.split("\n\n") == expected


def test_a_stacked_fraction_is_one_value(plain):
    page = (
        line("Add 3", 100) + line("1", 94, 103) + line("4", 108, 103) + b"102 695 8 0.5 re f " + line("cups.", 100, 113)
    )
    assert plain("a.pdf", pdf(page)) == ["Add 3 1/4 cups."]


def test_a_raised_number_may_be_no_power_if_a_footnote_has_it(plain):
    page = b"BT /F0 11 Tf 72 700 Td (The inn on the quay has 70) Tj 4 Ts (2) Tj 0 Ts ( beds.) Tj ET "
    assert plain("a.pdf", pdf(page + line("2 In May.", 700, size=8))) == [
        "The inn on the quay has 70 [power or note 2] beds.",
        "2 In May.",
    ]


@pytest.mark.parametrize(
    ("base", "script", "rise", "expected"),
    [("10", "-3", 4, "10^-3"), ("18", "1,2", 4, "18^1,2"), ("2", "n", 4, "2^n"), ("101", "2", -2, "101_2")],
)
def test_raised_and_lowered_signs_stay_out_of_a_number(plain, base, script, rise, expected):
    page = f"BT /F0 11 Tf 72 700 Td (It is {base}) Tj /F0 7 Tf {rise} Ts ({script}) Tj ET"
    assert plain("a.pdf", pdf(page.encode())) == [f"It is {expected}"]


def test_a_letter_in_libreoffices_symbol_font_is_greek(plain):
    file = pdf(b"BT /F0 11 Tf 72 700 Td (Take 5 ) Tj /F1 11 Tf (m) Tj /F0 11 Tf (g.) Tj ET")
    assert plain("a.pdf", file.replace(b"/Helvetica-Bold", b"/OpenSymbol    ")) == ["Take 5 μg."]


def test_bold_labels_make_a_form(plain):
    rows = [("Tenant", "Ada Reed", "Flat", "North"), ("Rent", "900", "Deposit", "1800")]
    cells = (
        line(text, 100 + 15 * y, 72 + 120 * x, bold=x % 2 == 0)
        for y, row in enumerate(rows)
        for x, text in enumerate(row)
    )
    assert plain("a.pdf", pdf(b"".join(cells))) == ["Tenant: Ada Reed", "Flat: North", "Rent: 900", "Deposit: 1800"]
