"""The stored index under Windows' rules for open files, and on a full disk."""

import gc
import shutil

import pytest
from simulated_systems import disk_with_room_for, windows_file_rules

import hf_kgd


@pytest.fixture
def start(pipe, tmp_path):
    for name in "owl", "hen":
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.md").write_text(f"The {name} runs.\n\n" * 50)

    def start(name, **options):
        return hf_kgd.Assistant(tmp_path / name, model=pipe, reader=None, cache=tmp_path / "cache", **options)

    return start


def indexes(tmp_path):
    folders = [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]
    return [sorted(file.name for file in folder.iterdir()) for folder in folders]


WHOLE = ["index.json", "text.sqlite", "vectors.sqlite"]


def test_on_windows_an_open_index_is_left_whole_and_replaced_once_it_is_closed(start, tmp_path, caplog):
    with windows_file_rules():
        first = start("owl")
        assert start("owl", encoding="cp1252").search("owl") == first.search("owl")
        assert "open in another process" in caplog.text and indexes(tmp_path) == [WHOLE]
        del first
        gc.collect()
        start("owl", encoding="cp1252")
    [header] = (tmp_path / "cache").glob("*/index.json")
    assert "cp1252" in header.read_text()


def test_on_windows_the_open_index_of_a_deleted_folder_is_swept_later(start, tmp_path):
    with windows_file_rules():
        first = start("owl")
        shutil.rmtree(tmp_path / "owl")
        start("hen")
        assert indexes(tmp_path) == [WHOLE] * 2
        del first
        gc.collect()
        start("hen")
    assert indexes(tmp_path) == [WHOLE]


def test_on_windows_a_start_without_documents_leaves_no_index(start, tmp_path):
    (tmp_path / "owl/a.md").write_bytes(b"\xe9")
    with windows_file_rules(), pytest.raises(hf_kgd.InputError):
        start("owl")
    assert indexes(tmp_path) == []


@pytest.mark.parametrize("room", [10, 10_000, 100_000])
def test_on_a_full_disk_the_index_is_kept_in_memory(start, tmp_path, caplog, capsys, room):
    (tmp_path / "owl/a.md").write_text("".join(f"# Owl {n}\n\nThe owl {n**9} runs.\n\n" for n in range(300)))
    with disk_with_room_for(room):
        assert start("owl").search("owl")
    assert "again" in caplog.text and indexes(tmp_path) == []
