import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from tiny_documents import word_file


def test_headings_lists_and_tables(read):
    def build(document):
        document.add_heading("Guide", 0)
        document.styles.add_style("Kapitel", 1).base_style = document.styles["Heading 1"]
        document.add_paragraph("Bring", "Kapitel")
        document.add_paragraph("boots", "List Bullet")
        document.add_paragraph("a coat", "List Number")
        document.add_paragraph().add_run("Prices").bold = True
        texts = ["Site", "Ticket", "Price", "Tower", "Adult", "18", "", "Child", "9"]
        table = document.add_table(3, 3)
        for cell, text in zip(table._cells, texts, strict=True):
            cell.text = text
        table.cell(1, 0).merge(table.cell(2, 0))

    assert [(" > ".join(s.headings), s.plain) for s in read("A.DOCX", word_file(build))] == [
        ("Guide > Bring", "boots"),
        ("Guide > Bring", "1. a coat"),
        ("Guide > Bring > Prices", "Site: Tower, Ticket: Adult, Price: 18."),
        ("Guide > Bring > Prices", "Site: Tower, Ticket: Child, Price: 9."),
    ]


def test_a_bold_statement_a_raised_number_and_a_list_in_a_cell(plain):
    def build(document):
        document.add_paragraph().add_run("Total due: 420 euros").bold = True
        paragraph = document.add_paragraph()
        for text in ["On the 1", "^st", " it was 10", "^-", "^1", "^2", " m."]:
            paragraph.add_run(text.lstrip("^")).font.superscript = text.startswith("^")
        key, value = document.add_table(1, 2).rows[0].cells
        key.text, value.text = "Bring", "boots"
        value.add_paragraph("dry socks", "List Bullet")

    expected = ["Total due: 420 euros", "On the 1st it was 10^-12 m.", "Bring: boots; dry socks"]
    assert plain("a.docx", word_file(build)) == expected


def test_links_changes_fields_boxes_and_footnotes_read_as_word_shows_them(plain):
    def run(text):
        return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'

    box = f"<w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent>"
    xml = f"""<w:sdt {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
    <w:sdtContent><w:p>{run("Ask ")}<w:hyperlink>{run("Ada")}</w:hyperlink><w:ins>{run(" Voss")}</w:ins>
    <w:del><w:r><w:delText> Reed</w:delText></w:r></w:del><w:moveFrom>{run(" then")}</w:moveFrom>
    <w:r><w:rPr><w:vanish/></w:rPr><w:t> secretly</w:t></w:r><w:r><w:instrText>DATE</w:instrText><w:tab/></w:r>
    <w:fldSimple>{run("today.")}</w:fldSimple><w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>
    <mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p></w:sdtContent></w:sdt>"""

    def build(document):
        document.element.body.insert(0, docx.oxml.parse_xml(xml))
        notes = f"<w:footnotes {nsdecls('w')}><w:footnote><w:p>{run('A note.')}</w:p></w:footnote></w:footnotes>"
        part = Part(PackURI("/word/footnotes.xml"), docx.opc.constants.CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
        document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)

    assert plain("a.docx", word_file(build)) == ["Ask Ada Voss today.", "In a box.", "A note."]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def written(*paragraphs, numbering=()):
    def build(document):
        document.styles.add_style("Old", 2).font.strike = True
        for xml in paragraphs:
            document.element.body.sectPr.addprevious(docx.oxml.parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
        for xml in numbering:
            document.part.numbering_part.element.extend(docx.oxml.parse_xml(f"<x {nsdecls('w')}>{xml}</x>"))

    return word_file(build)


def math(tag, **children):
    inner = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in children.items())
    return f"<m:oMath><m:{tag}>{inner}</m:{tag}></m:oMath>"


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (run("pH ") + '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>' + run(" 7"), "pH ≥ 7"),
        (run("4 k") + run("W", '<w:rFonts w:ascii="Symbol"/>'), "4 kΩ"),
        (run("O", '<w:rFonts w:ascii="Wingdings 2"/>') + run(" Pets"), "✗ Pets"),
        (
            "<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>"
            + run(" Tea"),
            "☒ Tea",
        ),
        (run("Add 3") + math("f", num="1", den="4") + run(" cups"), "Add 3 1/4 cups"),
        (math("f", num="a+b", den="2"), "(a+b)/2"),
        (math("rad", deg="3", e="27"), "27^(1/3)"),
        (math("sSup", e="10", sup="n+1"), "10^(n+1)"),
        (run("Pay ") + run("9", "<w:dstrike/>") + run("8", '<w:rStyle w:val="Old"/>') + run("7"), "Pay 7"),
        (run("Pay 8", '<w:rStyle w:val="Old"/><w:strike w:val="false"/>'), "Pay 8"),
        (run("It cost 12") + run("a", '<w:vertAlign w:val="superscript"/>'), "It cost 12^a"),
    ],
)
def test_values_keep_their_meaning(plain, xml, expected):
    assert plain("a.docx", written(xml)) == [expected]


@pytest.mark.parametrize("line", ["Rent falls due on 3 May", "Do not feed the gulls", "Visitors sign in at reception"])
def test_a_bold_sentence_can_be_an_answer(plain, line):
    assert plain("a.docx", written(run(line, "<w:b/>"), run("Thanks."))) == [line, "Thanks."]


def test_automatic_numbers_count_as_in_word(document):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")])
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = [f'<w:abstractNum w:abstractNumId="50">{levels}</w:abstractNum>']
    numbering += [
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="50"/>{x}</w:num>' for n, x in [(60, ""), (61, restart)]
    ]
    items = [(60, 0), (60, 1), (60, 2), (60, 2), (60, 0), (60, 1), (61, 0), (61, 0), (0, 0)]
    xml = [
        f'<w:pPr><w:numPr><w:ilvl w:val="{at}"/><w:numId w:val="{n}"/></w:numPr></w:pPr>{run("Pay.")}'
        for n, at in items
    ]
    read = document("a.docx", written(*xml, numbering=numbering))
    markers = ["1. ", "  1.1 ", "    - (i) ", "    - (ii) ", "2. ", "  2.1 ", "7. ", "8. ", ""]
    assert read.text.split("\n\n") == [f"{marker}Pay." for marker in markers]
    assert [s.plain for s in read.sentences] == [f"{marker.lstrip(' -')}Pay." for marker in markers]


def field(code):
    ends = [f'<w:r><w:fldChar w:fldCharType="{end}"/></w:r>' for end in ("begin", "end")]
    return f"<w:r><w:instrText>{code}</w:instrText></w:r>".join(ends)


def test_fields_shifted_runs_and_typed_notes_keep_their_values(plain):
    raised = '<w:vertAlign w:val="superscript"/>'
    paragraphs = [
        run("Add 2") + field(r"EQ \f(1,3)") + run(" ") + field(r'SYMBOL 109 \f "Symbol" \s 12') + run("g"),
        run("10") + run("3", '<w:position w:val="8"/><w:sz w:val="14"/>'),
        run("70") + run("2", raised) + run(" beds"),
        run("2", raised) + run("In May"),
    ]
    assert plain("a.docx", written(*paragraphs)) == ["Add 2 1/3 μg", "10^3", "70 [power or note 2] beds", "2 In May"]


def test_an_old_equation_is_named_as_unread(document):
    equation = '<w:r><w:object><o:OLEObject xmlns:o="office" ProgID="Equation.3"/></w:object></w:r>'
    assert "Equation Editor" in document("a.docx", written(run("Add") + equation)).warning


@pytest.mark.parametrize("notice", ["Cash only", "Closed on Sundays", "Smoking prohibited"])
def test_a_short_notice_is_no_heading(plain, notice):
    assert plain("a.docx", written(run(notice, "<w:b/>"), run("Ring first."))) == [notice, "Ring first."]
    assert plain("a.txt", f"{notice}\n\nRing first.") == [notice, "Ring first."]


def test_a_table_within_a_table_of_data_is_part_of_its_cell(plain):
    def build(document):
        table = document.add_table(3, 3)
        for cell, text in zip(table._cells, ["Boat", "Fares", "Berth", "Gull", "", "North"], strict=False):
            cell.text = text
        adult, fare = table.cell(1, 1).add_table(1, 2).rows[0].cells
        adult.text, fare.text = "adult", "4"
        table.cell(1, 0).merge(table.cell(2, 0))

    assert plain("a.docx", word_file(build)) == ["Boat: Gull, Fares: adult: 4, Berth: North."]
