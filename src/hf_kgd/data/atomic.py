"""Outputs that appear whole or not at all. A failure leaves no partial file, and no folder that was made for it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import causes
from .full_disk import FullDiskError, lack_of_space


@contextmanager
def atomic_path(destination: Path) -> Iterator[Path]:
    """A path to write a file or a folder to. It replaces `destination`, a file or an empty folder, on success."""
    destination = destination.resolve()
    with _staging(destination, destination.parent, f".{destination.name}.partial-") as staging:
        new = staging / destination.name
        yield new
        if new.is_dir() and destination.is_dir():
            _fill_empty_folder(destination, new)
        else:
            new.replace(destination)


@contextmanager
def atomic_folder(destination: Path) -> Iterator[Path]:
    """A path to write a folder to. On success it takes the place of `destination` and all that it holds."""
    destination = destination.resolve()
    with _staging(destination, destination.parent, f".{destination.name}.partial-") as staging:
        new, old = staging / "new", staging / "old"
        yield new
        if destination.is_dir() and not any(destination.iterdir()):
            _fill_empty_folder(destination, new)
            return
        try:
            if destination.exists():
                destination.rename(old)
            new.rename(destination)
        finally:
            if old.exists() and not destination.exists():
                old.rename(destination)


@contextmanager
def atomic_checkpoint(folder: Path) -> Iterator[Path]:
    """A folder to save a model to. On success it joins what `folder` holds, and `config.json` comes last."""
    with _staging(folder, folder, ".partial-") as staging:
        yield staging
        (folder / "config.json").unlink(missing_ok=True)  # Half old and half new must not load.
        files = [path.relative_to(staging) for path in staging.rglob("*") if path.is_file()]
        for file in sorted(files, key=_is_config):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (staging / file).replace(folder / file)


@contextmanager
def reporting_full_disk(destination: Path, staging: Path | None = None) -> Iterator[None]:
    """Turn any library's error for a full disk into one line that names `destination`.

    An error that already names its place is kept, unless that place is in `staging`, which the user never sees.
    """
    try:
        yield
    except Exception as error:
        named = next((cause for cause in causes(error) if isinstance(cause, FullDiskError)), None)
        is_elsewhere = named and not (staging and named.path.resolve().is_relative_to(staging.resolve()))
        if is_elsewhere and named is not error:
            raise FullDiskError(named.path, named.reason) from error
        if is_elsewhere or not (reason := lack_of_space(error)):
            raise
        raise FullDiskError(destination, reason) from error


@contextmanager
def removing_if_unused(folder: Path) -> Iterator[None]:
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
    with removing_if_unused(parent):
        with reporting_full_disk(destination):
            parent.mkdir(parents=True, exist_ok=True)
            # Windows cannot delete a file that a failed writer still has open, and that must not hide the failure.
            scratch = TemporaryDirectory(dir=parent, prefix=prefix, ignore_cleanup_errors=True)
        with scratch as staging, reporting_full_disk(destination, Path(staging)):
            yield Path(staging)


def _fill_empty_folder(destination: Path, source: Path) -> None:
    """Windows cannot rename a folder onto another. Elsewhere that would strand a shell that is in the folder."""
    if any(destination.iterdir()):
        raise FileExistsError(f"{destination} is no longer empty, so nothing was written to it")
    moved: list[str] = []
    try:
        for name in sorted((Path(path.name) for path in source.iterdir()), key=_is_config):
            (source / name).rename(destination / name)
            moved.append(str(name))
    except BaseException:
        for entry in moved:
            (destination / entry).rename(source / entry)
        raise


def _is_config(file: Path) -> bool:
    """A checkpoint loads only once it has this file, so it is moved last."""
    return file == Path("config.json")
