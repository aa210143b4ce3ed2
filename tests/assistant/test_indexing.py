import gc
import json
import os
import shutil
import sqlite3
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from tiny_documents import PICTURE, line, pdf

import hf_kgd
from hf_kgd.assistant.indexing import embedding, index, sources
from hf_kgd.assistant.indexing.vectors import Vectors
from hf_kgd.assistant.networks import LOCK, Encoder

CRATES = "\n\n".join(f"## Crate {number}\n\nThe red fox sleeps in crate {number}." for number in range(100))


@pytest.fixture
def notes(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "crates.md").write_text(CRATES)
    (folder / "owl.md").write_bytes(b"# Owl\r\n\r\nThe **owl** runs.\r\nIt is zyxquiet.")
    (folder / "latin.txt").write_bytes("The café is tall.".encode("cp1252"))
    return folder


@pytest.fixture
def work(monkeypatch):
    """Lists the files that are read, and the texts that are embedded for the index."""
    done, embed = {"read": [], "embedded": []}, Vectors._embed

    def read_document(file, encoding):
        done["read"].append(os.path.basename(file))  # noqa: PTH119
        return hf_kgd.read_document(file, encoding)

    def counted(self, entries):
        done["embedded"] += [entry.passage.text for entry in entries]
        return embed(self, entries)

    monkeypatch.setattr(sources, "read_document", read_document)
    monkeypatch.setattr(Vectors, "_embed", counted)
    return done


@pytest.fixture
def start(notes, pipe, tmp_path, work):
    def start(folder=notes, **options):
        work.update(read=[], embedded=[])
        return hf_kgd.Assistant(folder, model=pipe, reader=None, cache=tmp_path / "cache", min_confidence=0, **options)

    return start


def texts(assistant, query):
    return [passage["text"] for passage in assistant.search(query, 100)]


def stored_bytes(tmp_path):
    return b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*") if file.is_file())


def test_a_second_start_does_no_work_and_finds_the_same(start, work, caplog):
    found = start().search("owl in crate 7")
    assert (work["read"], len(work["embedded"])) == (["crates.md", "latin.txt", "owl.md"], 101)
    assert start().search("owl in crate 7") == found
    assert work == {"read": [], "embedded": []}
    assert caplog.text.count("latin.txt") == 2


def test_a_scanned_page_is_named_once_at_every_start(start, notes, caplog, monkeypatch):
    monkeypatch.setattr("hf_kgd.documents.formats.pdf_ocr.is_installed", lambda: False)
    (notes / "scan.pdf").write_bytes(pdf(line("The hen is brown.", 100), PICTURE))
    start(), start().reply("hen?")
    assert caplog.text.count("scan.pdf: page 2") == 2


def test_the_next_reply_shows_an_edited_an_added_and_a_deleted_file(start, notes):
    assistant = start()
    before = (owl := notes / "owl.md").stat()
    owl.write_bytes(owl.read_bytes().replace(b"runs", b"naps"))
    os.utime(owl, ns=(before.st_atime_ns, before.st_mtime_ns))
    (notes / "new").mkdir()
    (notes / "new/eel.txt").write_text("An eel.")
    (notes / "crates.md").unlink()
    found = {passage["text"] for passage in assistant.reply("Which owl?")["passages"]}
    assert found == {"The **owl** naps.\r\nIt is zyxquiet.", "An eel."}
    shutil.rmtree(notes)
    assert [assistant.reply(line)["status"] for line in ("Which owl?", "more")] == ["not_found"] * 2


def test_an_edit_embeds_only_what_it_changed_and_moves_the_offsets(start, notes, work):
    assistant = start()
    assistant.reply("crate 7")
    work.update(read=[], embedded=[])
    (notes / "crates.md").write_text(text := f"A new hen.\n\n{CRATES}")
    passages = assistant.reply("And crate 8?")["passages"]
    assert work == {"read": ["crates.md"], "embedded": ["A new hen."]}
    assert {text[own["start"] : own["end"]] == own["text"] for own in passages if "crates" in own["path"]} == {True}


def test_two_assistants_on_one_index_both_see_a_change(start, notes):
    one, two = start(), start()
    two.search("owl")
    (notes / "owl.md").write_text("The owl is gone.")
    assert "The owl is gone." in texts(one, "owl")
    assert two.search("owl") == one.search("owl")


def test_deleted_text_leaves_the_disk(start, notes, tmp_path):
    assistant = start()
    [database] = (tmp_path / "cache").glob("*/text.sqlite")
    with closing(sqlite3.connect(database)) as db:
        [packed] = [row for (row,) in db.execute("SELECT content FROM passages") if b"zyxquiet" in zlib.decompress(row)]
    assert b"zyxquiet" in stored_bytes(tmp_path) and packed in stored_bytes(tmp_path)
    (notes / "owl.md").unlink()
    assistant.reply("owl")
    assert not any(trace in stored_bytes(tmp_path) for trace in (b"yxquiet", packed[:40], b"owl.md"))
    shutil.rmtree(notes)
    (other := tmp_path / "other.txt").write_text("A hen.")
    start(other)
    assert b"crate" not in stored_bytes(tmp_path)


def test_embedding_resumes_where_it_was_stopped(start, work, monkeypatch):
    embed_next = Vectors.embed_next

    def interrupted(self, count):
        if work["embedded"]:
            raise KeyboardInterrupt
        return embed_next(self, count)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Vectors, "embed_next", interrupted)
        start()
    done = len(work["embedded"])
    assert not start().notice
    assert (work["read"], len(work["embedded"])) == ([], 101 - done) and done


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(embedding, "MAX_FOREGROUND_SECONDS", 0)
    monkeypatch.setattr(embedding, "_ESTIMATE_AFTER_SECONDS", 0)
    return lambda: [thread.join() for thread in threading.enumerate() if thread.name == "embedding"]


def test_a_long_job_goes_on_behind_replies_from_words(start, slow):
    with LOCK.held(urgent=True):  # holds the worker back
        assistant = start(wait=False)
        assert "31% done" in assistant.notice
        assert any("zyxquiet" in text for text in texts(assistant, "zyxquiet"))
    slow()
    assert not assistant.notice


def test_the_job_ends_with_its_assistant_and_the_default_is_to_wait(start, slow, work):
    with LOCK.held(urgent=True):
        start(wait=False)
        gc.collect()
    slow()
    assert len(work["embedded"]) < 50
    assert not start().notice


def test_the_nearest_by_bits_are_the_nearest_by_brute_force(pipe, monkeypatch):
    rng, known = np.random.default_rng(0), {}

    class Random(Encoder):
        def __call__(self, texts):
            return np.stack([known.setdefault(text.rpartition(": ")[2], rng.normal(size=128)) for text in texts])

    encoder = Random(pipe)
    encoder.size = 128
    built = index.Index(sources.Texts({str(number): f"Crate {number}." for number in range(600)}), encoder)
    stored = built.open_shelf(True, encoder).vectors
    stored.embed_next(1000)
    vectors = np.stack([vector / np.linalg.norm(vector) for vector in known.values()])
    for query in vectors[:20] + vectors[20:40] * 0.7:
        assert stored.nearest(query, 2) == (np.argsort(-vectors @ query)[:2] + 1).tolist()


def test_another_encoding_or_reader_reads_all_again(start, work, monkeypatch):
    start()
    assert "The café is tall." in texts(start(encoding="cp1252"), "cafe")
    monkeypatch.setattr("hf_kgd.assistant.indexing.index.READER_VERSION", -1)
    start(encoding="cp1252")
    assert len(work["read"]) == 3


@pytest.mark.parametrize("name", ["index.json", "text.sqlite", "vectors.sqlite"])
@pytest.mark.parametrize(
    "damage", [lambda old: b"", lambda old: old[:30], lambda old: old[:200] + b"x" * len(old), None]
)
def test_a_damaged_index_is_made_anew(start, tmp_path, name, damage):
    expected = start().search("owl in crate 7")
    gc.collect()
    [file] = (tmp_path / "cache").glob(f"*/{name}")
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert start().search("owl in crate 7") == expected != []


def test_damage_that_shows_in_a_turn_never_misquotes(start, tmp_path, caplog):
    assistant = start()
    [database] = (tmp_path / "cache").glob("*/text.sqlite")
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE passages SET content = substr(content, 1, 30)")
    assert any("zyxquiet" in text for text in texts(assistant, "zyxquiet"))
    assert "read again" in caplog.text


@pytest.mark.parametrize("version", [1, 3])
def test_an_older_index_is_made_anew(start, tmp_path, work, caplog, version):
    start()
    [header] = (tmp_path / "cache").glob("*/index.json")
    header.write_text(json.dumps(json.loads(header.read_text()) | {"version": version}))
    header.with_name("sentences.arrow").write_text("old text")
    start()
    assert len(work["read"]) == 3 and f"format {version}" in caplog.text and b"old text" not in stored_bytes(tmp_path)


def test_only_its_owner_can_read_the_index(start, tmp_path):
    start()
    [folder] = (tmp_path / "cache").glob("index-*")
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_a_cache_that_cannot_be_written_costs_only_time(start, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file")
    assert start().search("owl")
    assert "is not stored" in caplog.text


def test_starts_at_the_same_time_leave_one_whole_index(start, tmp_path, work):
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: sorted(texts(start(), "fox")), range(4))
    assert len(set(first)) == 100 and others == [first] * 3
    start()
    assert work == {"read": [], "embedded": []}


def test_too_much_text_is_refused_before_any_model_loads(notes):
    with (notes / "huge.txt").open("wb") as file:
        file.truncate(sources.MAX_TEXT_BYTES + 1)
    with pytest.raises(hf_kgd.InputError, match="300 MB"):
        hf_kgd.Assistant(notes, model="missing")


def test_too_many_sentences_are_refused(start, monkeypatch):
    monkeypatch.setattr(sources, "MAX_SENTENCES", 50)
    with pytest.raises(hf_kgd.InputError, match="50 sentences"):
        start()


def test_a_passage_is_found_by_the_folders_and_the_name_that_tell_its_file_apart(tmp_path):
    for town in ("paris", "lyon"):
        (tmp_path / town).mkdir()
        (tmp_path / town / "opening_hours.md").write_text("At ten.")
    for paths in ([tmp_path], [tmp_path / "paris", tmp_path / "lyon/opening_hours.md"]):
        files = sources.Files(paths, "utf-8")
        assert sorted(map(files.names, files.scan())) == [("lyon", "opening hours"), ("paris", "opening hours")]


@pytest.mark.parametrize("named", [".", "notes", "./notes/", "notes/owl.md"])
def test_a_path_is_shown_as_it_was_named(notes, monkeypatch, named):
    monkeypatch.chdir(notes.parent)
    files = sources.Files([named], "utf-8")
    monkeypatch.chdir(notes)
    assert [listing.path for listing in files.scan().values()][-1] == "notes/owl.md"


def test_the_last_documents_text_goes_although_the_start_fails(start, notes, tmp_path):
    start()
    for file in notes.iterdir():
        file.unlink()
    with pytest.raises(hf_kgd.InputError, match="holds no"):
        start()
    assert b"zyxquiet" not in stored_bytes(tmp_path)


def test_another_process_may_change_the_index_just_before_a_turn(start, notes, monkeypatch):
    one, two = start(), start()
    one.search("zyxquiet")
    (notes / "owl.md").write_text(text := "A new start. It is zyxquiet.")
    monkeypatch.setattr(one, "refresh", two.refresh)
    assert text in texts(one, "zyxquiet")
