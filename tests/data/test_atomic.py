import errno
import os
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pyarrow.parquet
import pytest
import torch
from safetensors.torch import save_file
from simulated_systems import disk_with_room_for, windows_file_rules

from hf_kgd.data import atomic
from hf_kgd.data.atomic import atomic_checkpoint, atomic_folder, atomic_path
from hf_kgd.data.full_disk import FullDiskError
from hf_kgd.errors import InputError

ATOMIC = [atomic_path, atomic_folder, atomic_checkpoint]
NOISE = np.random.default_rng(0).random(50_000)


def write_sqlite(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE noise AS SELECT randomblob(400000)")


WRITERS = {
    "python": lambda file: file.write_bytes(NOISE.tobytes()),
    "safetensors": lambda file: save_file({"noise": torch.from_numpy(NOISE)}, file),
    "torch": lambda file: torch.save(torch.from_numpy(NOISE), str(file)),
    "numpy": lambda file: np.save(file, NOISE),
    "parquet": lambda file: pyarrow.parquet.write_table(pyarrow.table({"noise": NOISE}), file),
    "sqlite": write_sqlite,
}


def save(folder, text, names=("config.json", "model.safetensors", "tokenizer/vocab.txt")):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("output", ATOMIC)
def test_a_full_disk_gives_one_line_and_leaves_nothing(tmp_path, output, writer):
    destination = tmp_path / "new/folders/model"
    with pytest.raises(InputError) as failure, disk_with_room_for(100_000), output(destination) as staging:
        staging.mkdir(exist_ok=True)
        WRITERS[writer](staging / "weights")
    assert str(failure.value).startswith(f"Cannot write {destination}: ") and "Free some space" in str(failure.value)
    assert str(pickle.loads(pickle.dumps(failure.value))) == str(failure.value)
    assert contents(tmp_path) == {}


def test_a_full_disk_is_named_by_the_outermost_output_unless_it_lies_elsewhere(tmp_path):
    for inner, named in (None, tmp_path / "model"), (tmp_path / "rows", tmp_path / "rows"):
        with pytest.raises(FullDiskError) as failure, atomic_path(tmp_path / "model") as staging:  # noqa: SIM117
            with atomic_path(inner or staging / "entities.kb"):
                raise OSError(errno.ENOSPC, "full")
        assert failure.value.path == named


def test_other_errors_pass_unchanged_and_an_old_empty_folder_stays(tmp_path):
    (tmp_path / "mine").mkdir()
    with pytest.raises(InputError, match=r"^row 3"), atomic_checkpoint(tmp_path / "mine"):
        raise InputError("row 3: 'No space left on device' has no answer")
    assert contents(tmp_path) == {"mine": False}


@pytest.mark.parametrize("is_mount_point", [False, True])
@pytest.mark.parametrize("output", ATOMIC)
def test_on_windows_an_empty_folder_is_filled_and_stays_the_same_folder(tmp_path, monkeypatch, output, is_mount_point):
    monkeypatch.setattr(os.path, "ismount", lambda path: is_mount_point)
    (folder := tmp_path / "model").mkdir()
    inode = folder.stat().st_ino
    with windows_file_rules(), output(folder) as staging:
        save(staging, "new")
    assert (folder.stat().st_ino, [*tmp_path.iterdir()]) == (inode, [folder])
    assert contents(folder) == {"tokenizer": False} | dict.fromkeys(
        ["config.json", "model.safetensors", "tokenizer/vocab.txt"], "new"
    )


def test_a_folder_that_has_been_filled_meanwhile_is_not_overwritten(tmp_path):
    with pytest.raises(FileExistsError, match="not empty"), atomic_path(tmp_path / "model") as staging:
        save(staging, "ours")
        save(tmp_path / "model", "theirs")
    assert set(contents(tmp_path).values()) == {False, "theirs"}


@pytest.mark.parametrize("output", [atomic_folder, atomic_checkpoint])
def test_on_windows_an_output_whose_weights_are_memory_mapped_stays_whole(tmp_path, output):
    save(folder := tmp_path / "model", "old")
    before, mapped = contents(tmp_path), np.memmap(folder / "model.safetensors", mode="r")
    with pytest.raises(OSError, match="a program has it open"), windows_file_rules(), output(folder) as staging:
        save(staging, "new")
    assert contents(tmp_path) == before
    del mapped
    with windows_file_rules(), output(folder) as staging:
        save(staging, "new")
    assert set(contents(tmp_path).values()) == {False, "new"}


def test_on_windows_a_file_that_is_held_briefly_is_waited_for(tmp_path, monkeypatch):
    (file := tmp_path / "scores.json").write_text("old")
    monkeypatch.setattr(atomic, "_RETRY_SECONDS", [1])
    with file.open() as scanner, windows_file_rules(), atomic_path(file) as staging:
        monkeypatch.setattr(atomic.time, "sleep", lambda seconds: scanner.close())
        staging.write_text("new")
    assert contents(tmp_path) == {"scores.json": "new"}
