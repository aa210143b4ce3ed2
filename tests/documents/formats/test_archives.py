"""What holds for every format that is a zip archive."""

import re

import pytest
from tiny_documents import deck, epub, odt, unzipped, word_file, workbook, zipped

from hf_kgd import InputError
from hf_kgd.documents.formats import archives


def slide(presentation):
    presentation.slides.add_slide(presentation.slide_layouts[0]).shapes.title.text = "Gulls fly."


FILES = {
    "a.docx": word_file(lambda document: document.add_paragraph("Gulls fly.")),
    "a.xlsx": workbook(lambda sheet: sheet.append(["Gulls fly."])),
    "a.pptx": deck(slide),
    "a.odt": odt("<text:p>Gulls fly.</text:p>"),
    "a.epub": epub((None, "Gulls fly.")),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"\xd0\xcf\x11\xe0" + bytes(600), "locked with a password"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: zipped({"a.txt": "Text."}), "is not a"),
        (lambda content: zipped({"a.xml": " " * 3_000_000}), "unpacks to 3 MB, and the limit is 2 MB"),
        (lambda content: b"", "is empty"),
    ],
)
def test_bad_files_are_named(read, monkeypatch, name, spoil, message):
    monkeypatch.setattr(archives, "MAX_XML_BYTES", 2_000_000)
    with pytest.raises(InputError, match=rf"{name}.*{message}"):
        read(name, spoil(FILES[name]))


@pytest.mark.parametrize("name", ["a.docx", "a.xlsx", "a.pptx"])
def test_strict_files_read_as_others(plain, name):
    usual = re.compile(rb"http://schemas\.openxmlformats\.org/(\w+ml|officeDocument)/2006/")
    files = {key: usual.sub(rb"http://purl.oclc.org/ooxml/\1/", xml) for key, xml in unzipped(FILES[name]).items()}
    assert plain(name, zipped(files)) == ["Gulls fly."]


@pytest.mark.parametrize("name", FILES)
def test_an_entity_opens_no_other_file(document, tmp_path, name):
    (tmp_path / "other.txt").write_text("Terns")
    declaration = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'.encode()
    files = {
        key: declaration + re.sub(rb"<\?xml.*?\?>", b"", xml).replace(b"Gulls", b"&e;") if b"Gulls" in xml else xml
        for key, xml in unzipped(FILES[name]).items()
    }
    assert any(b"&e;" in xml for xml in files.values())
    try:
        text = document(name, zipped(files)).text
    except InputError as error:
        text = str(error)
    assert "Terns" not in text


def test_deep_nesting_is_refused(read):
    with pytest.raises(InputError, match="nested more than 256"):
        read("a.odt", odt("<text:section>" * 300 + "</text:section>" * 300))
