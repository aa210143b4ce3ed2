"""Outputs that appear whole or not at all. A failure leaves no partial file, and no folder that was made for it."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import causes
from .full_disk import FullDiskError, full_disk_reason

_CONFIG = Path("config.json")  # A checkpoint loads only once it has this file, so it is moved last.
_RETRY_SECONDS = (0.1, 0.4, 1.5) if sys.platform == "win32" else ()  # A virus scanner holds a new file briefly.


@contextmanager
def atomic_path(destination: Path) -> Iterator[Path]:
    """A path to write a file or a folder to. It replaces `destination`, a file or an empty folder, on success."""
    destination = destination.resolve()
    is_isolated = destination.is_dir() and (os.path.ismount(destination) or not os.access(destination.parent, os.W_OK))
    parent = destination if is_isolated else destination.parent  # A container's volume is on a disk of its own.
    with _staging(destination, parent, f".{destination.name}.partial-") as staging:
        new = staging / destination.name
        yield new
        if new.is_dir() and destination.is_dir():
            _fill_empty_folder(destination, new)
        else:
            _move_all([(new, destination)], destination)


@contextmanager
def atomic_folder(destination: Path) -> Iterator[Path]:
    """A path to write a folder to. On success it takes the place of `destination` and all that it holds."""
    destination = destination.resolve()
    with _staging(destination, destination.parent, f".{destination.name}.partial-") as staging:
        new = staging / "new"
        yield new
        if not destination.exists():
            _move_all([(new, destination)], destination)
        elif destination.is_dir() and not any(destination.iterdir()):
            _fill_empty_folder(destination, new)
        else:
            _move_all([(destination, staging / "old"), (new, destination)], destination)


@contextmanager
def atomic_checkpoint(folder: Path) -> Iterator[Path]:
    """A folder to save a model to. On success it joins what `folder` holds, and on failure the old model stays.

    The old `config.json` goes first and the new one comes last, so that half old and half new never loads.
    """
    with _staging(folder, folder, ".partial-") as staging:
        new, old = staging / "new", staging / "old"
        new.mkdir()
        yield new
        files = sorted((path.relative_to(new) for path in new.rglob("*") if path.is_file()), key=_CONFIG.__eq__)
        replaced = [file for file in dict.fromkeys([_CONFIG, *files]) if (folder / file).is_file()]
        moves = [(folder / file, old / file) for file in replaced] + [(new / file, folder / file) for file in files]
        _move_all(moves, folder)


@contextmanager
def reporting_full_disk(destination: Path, staging: Path | None = None) -> Iterator[None]:
    """Turn any library's error for a full disk into one line that names `destination`.

    An error that already names its place is kept, unless that place is in `staging`, which the user never sees.
    """
    try:
        yield
    except Exception as error:
        named = next((cause for cause in causes(error) if isinstance(cause, FullDiskError)), None)
        if named and not (staging and named.path.resolve().is_relative_to(staging.resolve())):
            raise FullDiskError(named.path, named.reason, named.alternative) from error
        if reason := full_disk_reason(error):
            raise FullDiskError(destination, reason) from error
        raise


@contextmanager
def removing_new_empty_folders(folder: Path) -> Iterator[None]:
    """After a failure, remove `folder` and its parents, as far as they are new and still empty."""
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        yield
    except BaseException:
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()
        raise


@contextmanager
def _staging(destination: Path, parent: Path, prefix: str) -> Iterator[Path]:
    """A scratch folder in `parent`, on the destination's own disk, so that moving out of it copies nothing."""
    with removing_new_empty_folders(parent):
        with reporting_full_disk(destination):
            parent.mkdir(parents=True, exist_ok=True)
            # Windows cannot delete a file that a failed writer still has open, and that must not hide the failure.
            scratch = TemporaryDirectory(dir=parent, prefix=prefix, ignore_cleanup_errors=True)
        with scratch as staging, reporting_full_disk(destination, Path(staging)):
            yield Path(staging)


def _fill_empty_folder(destination: Path, source: Path) -> None:
    """Windows cannot rename a folder onto another. Elsewhere that would strand a shell that is in the folder."""
    if any(path != source.parent for path in destination.iterdir()):
        raise FileExistsError(f"{destination} is not empty, so nothing was written to it. Name a new or empty folder.")
    names = sorted((Path(path.name) for path in source.iterdir()), key=_CONFIG.__eq__)
    _move_all([(source / name, destination / name) for name in names], destination)


def _move_all(moves: Sequence[tuple[Path, Path]], destination: Path) -> None:
    """Make every move, or after a failure undo those that were made."""
    try:
        with ExitStack() as undo:
            for source, target in moves:
                undo.enter_context(removing_new_empty_folders(target.parent))
                target.parent.mkdir(parents=True, exist_ok=True)
                _move(source, target)
                undo.callback(target.replace, source)
            undo.pop_all()
    except PermissionError as error:
        raise PermissionError(
            f"Cannot replace {destination}: it is read-only, or a program has it open. Close that, or write elsewhere."
        ) from error


def _move(source: Path, target: Path) -> None:
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)
