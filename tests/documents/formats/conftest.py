import pytest

from hf_kgd.documents.reading import EXTRACTED_SUFFIXES, read_document


@pytest.fixture
def document(tmp_path):
    """Saves a file, and reads it."""

    def document(name, content, encoding=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        read = read_document(tmp_path / name, encoding)
        if name.lower().endswith(EXTRACTED_SUFFIXES):
            assert all(read.text[s.start : s.end].split() == s.plain.split() for s in read.in_order())
        return read

    return document


@pytest.fixture
def read(document):
    return lambda name, content: document(name, content).sentences


@pytest.fixture
def plain(read):
    return lambda name, content: [sentence.plain for sentence in read(name, content)]
