import json
import re

import pytest

from hf_kgd.documents.formats import pdf_ocr
from hf_kgd.documents.reading import read_document

pytestmark = pytest.mark.real_data


def test_each_reading_case_has_its_sentences(data_folder):
    """Of a case with a question, this checks only that the answer is there to be found."""
    for case in map(json.loads, (data_folder / "files/cases.jsonl").read_text(encoding="utf-8").splitlines()):
        if case["path"].startswith("reading/"):
            text = "\n".join(one.plain for one in read_document(data_folder / "files" / case["path"]).sentences)
            assert re.search(case.get("has") or case["answer"].removeprefix("^"), text), case["path"]
            assert "lacks" not in case or not re.search(case["lacks"], text), case["path"]


def test_each_public_file_is_read_whole(data_folder):
    for file in (data_folder / "files/public").iterdir():
        if pdf_ocr.is_installed() or "single_table" not in file.name:
            assert not read_document(file).warning, file.name
