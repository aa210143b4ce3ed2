import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tiny_documents import PICTURE, line, pdf

import hf_kgd
from hf_kgd.assistant import corpus, store
from hf_kgd.assistant.encoders import Encoders

CRATES = " ".join(f"The red fox sleeps in crate {number}." for number in range(70))


@pytest.fixture(scope="module")
def encoders(skt_checkpoint):
    return Encoders(hf_kgd.load(skt_checkpoint))


@pytest.fixture
def notes(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "crates.txt").write_text(CRATES)
    (folder / "owl.md").write_bytes(b"# Owl\r\n\r\nThe **owl** runs.\r\nIt is old.")
    (folder / "latin.txt").write_bytes("The café is tall.".encode("cp1252"))
    return folder


@pytest.fixture
def start(notes, encoders, tmp_path, monkeypatch):
    """Opens a folder, and gives its library and the names of the files that were read."""
    read = []

    def read_document(file, encoding):
        read.append(file.name)
        return hf_kgd.read_document(file, encoding)

    def start(encoding="utf-8", folder=notes):
        read.clear()
        files = corpus.Corpus([folder], encoding, store.Store([folder], tmp_path / "cache"))
        return files.open(encoders), sorted(read)

    monkeypatch.setattr(corpus, "read_document", read_document)
    return start


def stored_bytes(tmp_path):
    return b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())


def test_a_second_start_reads_nothing_and_finds_the_same(start, caplog):
    (first, read), (second, read_again) = start(), start()
    assert (read, read_again) == (["crates.txt", "latin.txt", "owl.md"], [])
    assert list(first.entries) == list(second.entries)
    assert first.pool("owl in crate 7") == second.pool("owl in crate 7")
    np.testing.assert_array_equal(first.vectors, second.vectors)
    assert caplog.text.count("latin.txt") == 2


def test_a_scanned_page_is_named_once_at_every_start(start, notes, caplog):
    (notes / "scan.pdf").write_bytes(pdf(line("The hen is brown.", 100), PICTURE))
    start()
    start()
    (notes / "owl.md").unlink()
    assert start()[1] == []
    assert caplog.text.count("scan.pdf: page 2") == 3


def test_a_renamed_file_is_cited_by_its_new_name(start, notes):
    start()
    (notes / "owl.md").rename(notes / "bird.md")
    library, read = start()
    assert (read, library.entries[library.pool("owl").hits[0]].document) == (["bird.md"], str(notes / "bird.md"))


def test_only_a_changed_file_is_read_again_even_with_its_old_size_and_date(start, notes, encoders):
    start()
    before = (owl := notes / "owl.md").stat()
    owl.write_bytes(owl.read_bytes().replace(b"owl", b"eel"))
    os.utime(owl, ns=(before.st_atime_ns, before.st_mtime_ns))
    library, read = start()
    assert read == ["owl.md"]
    assert library.entries[library.pool("eel").hits[0]].text == "The **eel** runs."
    fresh = encoders.embed([entry.sentence.plain for entry in library.entries])
    np.testing.assert_allclose(library.vectors, fresh, atol=1e-5)


def test_deleted_text_leaves_the_disk(start, notes, tmp_path):
    start()
    assert b"It is old." in stored_bytes(tmp_path)
    (notes / "owl.md").unlink()
    assert start()[1] == []
    assert b"It is old." not in stored_bytes(tmp_path)
    shutil.rmtree(notes)
    (other := tmp_path / "other.txt").write_text("A hen.")
    start(folder=other)
    assert b"crate" not in stored_bytes(tmp_path)


def test_another_encoding_or_reader_reads_all_again(start, monkeypatch):
    start()
    library, read = start("cp1252")
    assert len(read) == 3
    assert "The café is tall." in [entry.text for entry in library.entries]
    monkeypatch.setattr(corpus, "READER_VERSION", -1)
    assert len(start("cp1252")[1]) == 3


@pytest.mark.parametrize("name", ["index.json", "files.json", "sentences.arrow", "sentences/data.csc.index.npy"])
@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:-9] + bytes([old[-9] ^ 0x41]) + old[-8:], None])
def test_a_damaged_index_is_made_anew(start, tmp_path, name, damage):
    expected = list(start()[0].entries)
    [file] = (tmp_path / "cache").glob(f"*/{name}")
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    library, read = start()
    assert (list(library.entries), len(read), start()[1]) == (expected, 3, [])


def test_an_index_of_another_format_is_named_and_made_anew(start, tmp_path, caplog):
    start()
    [header] = (tmp_path / "cache").glob("*/index.json")
    header.write_text(json.dumps({"version": 99}))
    assert len(start()[1]) == 3
    assert "format 99" in caplog.text


def test_only_its_owner_can_read_the_index(start, tmp_path):
    start()
    [folder] = (tmp_path / "cache").glob("index-*")
    assert folder.stat().st_mode & 0o077 == 0


def test_a_cache_that_cannot_be_written_costs_only_time(start, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file")
    assert len(start()[0].entries) == 72
    assert "was not stored" in caplog.text


def test_starts_at_the_same_time_leave_one_whole_index(start, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: len(start()[0].entries), range(4))) == {72}
    assert len([path for path in (tmp_path / "cache").iterdir() if path.is_dir()]) == 1
    assert start()[1] == []


def test_too_much_text_is_refused_before_it_is_read(notes):
    with (notes / "huge.txt").open("wb") as file:
        file.truncate(corpus.MAX_TEXT_BYTES + 1)
    with pytest.raises(hf_kgd.InputError, match="300 MB"):
        corpus.Corpus([notes], "utf-8", None)


def test_too_many_sentences_are_refused(start, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_SENTENCES", 50)
    with pytest.raises(hf_kgd.InputError, match="50 sentences"):
        start()


def test_meaning_finds_a_sentence_that_shares_no_word_with_the_line(start):
    library = start()[0]
    assert 71 not in library.pool("crate").numbers
    assert 71 in library.pool("crate", vector=library.vectors[71]).numbers
