import pytest

from hf_kgd.documents.reading import read_document


@pytest.fixture
def read(tmp_path):
    """Saves a file, and gives its sentences."""

    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        document = read_document(tmp_path / name)
        if not name.endswith((".md", ".txt")):
            assert all(document.text[s.start : s.end] == s.plain for s in document.in_order())
        return document.sentences

    return read


@pytest.fixture
def plain(read):
    return lambda name, content: [sentence.plain for sentence in read(name, content)]
