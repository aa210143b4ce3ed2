import io

import pypdfium2
import pytest
from tiny_documents import lines, pdf

from hf_kgd.documents.formats import pdf_ocr

pytestmark = pytest.mark.skipif(not pdf_ocr.is_installed(), reason="needs the ocr extra")


def test_a_scanned_page_is_read_and_marked(document, monkeypatch):
    monkeypatch.setattr(pdf_ocr, "_PIXELS", 900)
    scan, file = io.BytesIO(), io.BytesIO()
    page = pypdfium2.PdfDocument(pdf(lines("The tower on the reef was built in 1874 by the\nengineer Ada Voss.")))[0]
    page.render(2).to_pil().save(scan, "PDF", resolution=144)
    both = pypdfium2.PdfDocument(pdf(lines("It is typed.")))
    both.import_pages(pypdfium2.PdfDocument(scan))
    both.save(file)
    read = document("a.pdf", file.getvalue())
    assert [(s.page, s.ocr, s.plain) for s in read.sentences] == [
        (1, False, "It is typed."),
        (2, True, "The tower on the reef was built in 1874 by the engineer Ada Voss."),
    ]
    assert not read.warning
