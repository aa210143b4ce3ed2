"""Finding a data set's files in an archive, in a folder or at their official address."""

import hashlib
import logging
import re
import tarfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any
from zipfile import ZipFile

import datasets
import fsspec

from ...errors import InputError, first_line
from ..full_disk import FullDiskError, full_disk_reason
from ..streams import READ_ERRORS

logger = logging.getLogger(__name__)

SplitRule = Callable[[str], str | None]  # from a file's name to the split that it names

_DATA_FILE = re.compile(r"[^.].*\.(?:jsonl?|ndjson|parquet)(?:\.(?:gz|bz2|xz|zst))?", re.IGNORECASE)
_TAR = re.compile(r"\.(?:tgz|tar(?:\.(?:gz|bz2|xz))?)$", re.IGNORECASE)
_ARCHIVE_ERRORS = (*READ_ERRORS, tarfile.TarError)
_SPLIT_WORDS = {
    "train": {"train", "training"},
    "validation": {"valid", "validation", "val", "dev"},
    "test": {"test"},
}
_CHUNK = 1 << 20


@dataclass(frozen=True)
class SourceFile:
    """A file, or a member of the archive at `path`."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.member} in {self.path}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, unpacked as they are read."""
        with _reporting_damage(self), ExitStack() as stack:
            raw: Any
            if self.member is None:
                raw = self.path.open("rb")
            elif self.path.suffix.lower() == ".zip":
                raw = stack.enter_context(ZipFile(self.path)).open(self.member)
            else:
                archive = stack.enter_context(tarfile.open(self.path))
                raw = archive.extractfile(next(entry for entry in archive if entry.name == self.member))
            unpack = fsspec.compression.compr[fsspec.utils.infer_compression(self.name.lower())]
            yield stack.enter_context(unpack(stack.enter_context(raw), mode="rb"))


def name_words(name: str) -> list[str]:
    """
    >>> name_words("WoW-TestSeen_v1.json")
    ['wo', 'w', 'test', 'seen', 'v', 'json']
    """
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def plain_split(name: str) -> str | None:
    """
    >>> plain_split("dev-v1.1.json"), plain_split("latest.json")
    ('validation', None)
    """
    words = name_words(name)
    splits = [split for split, synonyms in _SPLIT_WORDS.items() if synonyms.intersection(words)]
    if len(splits) > 1:
        raise InputError(f"The name {name} could mean {' or '.join(splits)}. Rename the file to say one.")
    return splits[0] if splits else None


def find_splits(source: Path, split_of: SplitRule) -> dict[str, SourceFile]:
    """The file of each split. A file on its own is the train split unless its name says otherwise."""
    if not source.exists():
        raise InputError(f"{source}: there is no such file or folder. Check the path.")
    if source.is_dir():
        paths = [*sorted(source.glob("*")), *sorted(source.glob("[!.]*/*"))]
        files = [SourceFile(path) for path in paths if path.is_file()]
    elif source.suffix.lower() == ".zip" or _TAR.search(source.name):
        files = [SourceFile(source, member) for member in _members(source)]
    else:
        return {split_of(source.name) or "train": SourceFile(source)}

    files = [file for file in files if _DATA_FILE.fullmatch(file.name)]
    if len(files) == 1:
        return {split_of(files[0].name) or "train": files[0]}
    splits: dict[str, SourceFile] = {}
    for file in files:
        if (split := split_of(file.name)) is None:
            logger.info(f"{file} is left out: its name is that of no split.")
        elif splits.setdefault(split, file) != file:
            raise InputError(f"{splits[split]} and {file} both look like the {split} split. Keep one in the source.")
    if not splits:
        raise InputError(
            f"{source} holds no JSON file with train, valid, dev or test in its name. Name the file itself."
        )
    return splits


def download(manager: Any, checksums: Mapping[str, str]) -> list[Path]:
    """Each address's file, through the cache of a `datasets.DownloadManager`."""
    paths = []
    for url, expected in checksums.items():
        logger.info(f"Fetching {url}")
        try:
            path = Path(manager.download(url))
        except Exception as error:  # fsspec lets its HTTP library's errors through.
            if reason := full_disk_reason(error):
                cache = Path(manager.download_config.cache_dir or datasets.config.DOWNLOADED_DATASETS_PATH)
                raise FullDiskError(cache, reason, "set HF_HOME to a folder on another disk") from error
            raise InputError(
                f"{url} could not be downloaded: {first_line(error)}. Try again, or give your copy as --source."
            ) from error
        if (found := sha256(path)) != expected:
            path.unlink()  # or the cache would serve it again
            raise InputError(
                f"{url} has the wrong checksum: its SHA-256 is {found}, not {expected}. "
                "Try again, or give a copy that you trust as --source."
            )
        paths.append(path)
    return paths


def archive_splits(archive: Path, split_of: SplitRule) -> dict[str, SourceFile]:
    """The splits of an official tar archive, whatever the cache has called it."""
    files = [SourceFile(archive, member) for member in _members(archive)]
    return {split: file for file in files if _DATA_FILE.fullmatch(file.name) and (split := split_of(file.name))}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _members(path: Path) -> list[str]:
    logger.info(f"Checking {path}")
    with _reporting_damage(path):
        if path.suffix.lower() == ".zip":
            with ZipFile(path) as zipped:
                return zipped.namelist()
        with tarfile.open(path) as archive:
            members = [entry.name for entry in archive if entry.isfile()]
            # tarfile takes a cut between members for the end, and stops before the compression's own checksum.
            archive.fileobj.seek(archive.offset)
            if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise EOFError("its end is missing")
            while archive.fileobj.read(_CHUNK):
                pass
            return members


@contextmanager
def _reporting_damage(file: object) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(f"{file} cannot be read: permission denied. Change its permissions.") from None
    except _ARCHIVE_ERRORS as error:
        cause = first_line(error).rstrip(":")
        raise InputError(f"{file} is truncated or damaged: {cause}. Download or copy it again.") from None
