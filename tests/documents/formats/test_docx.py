import io
import zipfile

import docx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from tiny_documents import word_file

from hf_kgd import InputError
from hf_kgd.documents.formats import docx as reader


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
        ("Guide > Bring", "a coat"),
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


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(600), "locked with a password"),
        (word_file(lambda document: None)[:2000], "damaged"),
        (zipped("a.txt", "Text."), "not a .docx"),
        (zipped("word/document.xml", " " * 3_000_000), "unpacks to 3 MB, and the limit is 2 MB"),
        (word_file(lambda document: None), "is empty"),
    ],
    ids=range(5),
)
def test_bad_files_are_named(read, monkeypatch, content, message):
    monkeypatch.setattr(reader, "MAX_XML_BYTES", 2_000_000)
    with pytest.raises(InputError, match=rf"a\.docx.*{message}"):
        read("a.docx", content)
