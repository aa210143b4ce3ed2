import json
import re

import pytest

from hf_kgd.documents.formats import pdf_ocr
from hf_kgd.documents.reading import read_document

pytestmark = pytest.mark.real_data


def test_each_reading_case_has_its_sentences(data_folder):
    """Of a case with a question, this checks only that the answer is there to be found."""
    cases = map(json.loads, (data_folder / "files/cases.jsonl").read_text(encoding="utf-8").splitlines())
    cases = [case for case in cases if case["path"].startswith("reading/")]
    assert cases
    for case in cases:
        text = "\n".join(one.plain for one in read_document(data_folder / "files" / case["path"]).sentences)
        assert re.search(case.get("has") or case["answer"].removeprefix("^"), text), case["path"]
        assert "lacks" not in case or not re.search(case["lacks"], text), case["path"]


def test_each_public_file_is_read_without_a_warning(data_folder):
    files = (data_folder / "files/public").iterdir()
    files = [file for file in files if pdf_ocr.is_installed() or "single_table" not in file.name]
    assert files
    for file in files:
        document = read_document(file)
        assert document.sentences and not document.warning, file.name
