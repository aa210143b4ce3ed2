import gzip

import pytest
import torch

from hf_kgd.data.word_vectors import principal_components, read_glove
from hf_kgd.errors import InputError

GLOVE = "the 1 2\ncafé 0.5 -4e-1\n. . . 5 6\nthe 7 8\n"


def look_up(path, *words):
    vectors, tokenizer = read_glove(path)
    return [vectors[ids[0]].tolist() for ids in tokenizer(list(words), add_special_tokens=False).input_ids]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", GLOVE.encode()),
        ("a.txt", GLOVE.replace("\n", " \r\n\r\n").encode("utf-8-sig")),
        ("a.vec", f"4 2\n{GLOVE}".encode()),
        ("a.txt.gz", gzip.compress(GLOVE.encode())),
    ],
)
def test_a_glove_file_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert look_up(tmp_path / name, "The", "café", "unheard") == [[1, 2], [0.5, pytest.approx(-0.4)], [0, 0]]


def test_a_cased_file_keeps_case(tmp_path):
    (tmp_path / "a.txt").write_text("us 1 2\nUS 3 4\n")
    assert look_up(tmp_path / "a.txt", "US", "us") == [[3, 4], [1, 2]]


@pytest.mark.parametrize("line", [b"fox 1", b"fox 0.1 0.2 0.3", b"fox 1,5 2", b"fox nan 1", b"caf\xe9 1 2"])
def test_a_bad_line_is_named(tmp_path, line):
    (tmp_path / "a.txt").write_bytes(b"the 1 2\n" + line)
    with pytest.raises(InputError, match="line 2: this is not a word and 2 numbers"):
        read_glove(tmp_path / "a.txt")


def test_principal_components_keep_the_cosines_of_vectors_that_span_no_more():
    torch.manual_seed(0)
    vectors = torch.cat([torch.zeros(1, 8), torch.randn(20, 3) @ torch.randn(3, 8)])
    narrowed = principal_components(vectors, 3)
    assert narrowed.shape == (21, 3)
    torch.testing.assert_close(*(torch.cosine_similarity(rows[:, None], rows, dim=-1) for rows in (narrowed, vectors)))
    torch.testing.assert_close(narrowed.std(), vectors.std())
    assert not narrowed[0].any()
    assert principal_components(vectors, 99) is vectors
