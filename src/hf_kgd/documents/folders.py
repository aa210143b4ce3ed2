"""The documents under the paths that a user names."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from tqdm import tqdm

from ..errors import InputError
from .formats.decoding import check_encoding
from .reading import EXTRACTED_SUFFIXES, KINDS, Document, is_document, read_document

logger = logging.getLogger(__name__)

MAX_TOTAL_BYTES = 25_000_000  # of text, for `read_documents`, which holds it all


class Found(NamedTuple):
    root: str  # the named path that it lies under
    file: str
    status: os.stat_result


def read_documents(paths: Iterable[str | os.PathLike], encoding: str | None = None) -> list[Document]:
    """The documents of `find_files`. One that cannot be read is named in a warning, unless none can."""
    check_encoding(encoding)
    files = find_files(paths)
    # Plain text is as long as its file, so too much of it is refused before any is read.
    sizes = {file: file.stat().st_size for file in files if file.suffix.lower() not in EXTRACTED_SUFFIXES}
    total, documents, errors = sum(sizes.values()), [], []
    for file in tqdm(files, "Reading", unit="file", delay=2, leave=False):
        if total > MAX_TOTAL_BYTES:
            break
        try:
            documents.append(read_document(file, encoding))
        except InputError as error:
            errors.append(error)
            continue
        if file not in sizes:
            sizes[file] = len(documents[-1].text)
            total += sizes[file]
    if total > MAX_TOTAL_BYTES:
        raise InputError(
            f"The documents hold at least {total / 1e6:.0f} MB of text, and the limit is {MAX_TOTAL_BYTES / 1e6:.0f} MB"
            f". Name fewer files; the largest is {max(sizes, key=sizes.__getitem__)}."
        )
    for skipped in errors if documents else errors[:-1]:
        logger.warning(f"Skipped a file. {skipped}")
    if errors and not documents:
        raise errors[-1]
    return documents


def check_paths(paths: Iterable[str | os.PathLike]) -> None:
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder. Check the path.")


def find_files(paths: Iterable[str | os.PathLike]) -> list[Path]:
    """Each document once, unread. What is skipped is named in a warning."""
    named = [Path(path) for path in paths]
    check_paths(named)
    files, others = list[Path](), list[Path]()
    for found in walk(map(str, named), warn=True):
        (files if is_document(found.file) else others).append(Path(found.file))
    if named and not files:
        if named[0].is_dir():
            raise InputError(f"{named[0]} holds no {KINDS} file. Name another folder.")
        raise InputError(f"{named[0]} is not a {KINDS} file. Save it as one.")
    if others:
        total = len(files) + len(others)
        logger.warning(f"Skipped {len(others):,} of {total:,} files as not {KINDS}, such as {others[0]}.")
    return files


def walk(roots: Iterable[str], warn: bool = False) -> Iterator[Found]:
    """Each file once: to any depth and in the order of names, but for what is hidden.

    An assistant walks its folders in every turn. That is why this works on strings, and not with `pathlib`.
    """
    seen = set[str]()
    for root in roots:
        for file, real, status in sorted(_files_under(root, warn), key=lambda found: found[0].replace(os.sep, "\0")):
            if real not in seen:
                seen.add(real)
                yield Found(root, file, status)


def _files_under(root: str, warn: bool) -> Iterator[tuple[str, str, os.stat_result]]:
    """Each with its real path. Links are followed last, so that a folder goes by its own name."""
    top = Path(root).resolve()
    paths, links, entered = [(root, str(top))], list[tuple[str, str]](), {*map(str, top.parents)}
    while paths or links:
        path, real = (paths or links).pop()
        with suppress(OSError):  # A link may lead nowhere, and a file may have just been deleted.
            status = os.stat(path)  # noqa: PTH116
            if S_ISREG(status.st_mode):
                yield path, real, status
            elif S_ISDIR(status.st_mode) and real not in entered:
                entered.add(real)
                for entry in _visible_entries(path, warn):
                    if entry.is_symlink():
                        links.append((entry.path, os.path.realpath(entry.path)))
                    else:
                        paths.append((entry.path, real.rstrip(os.sep) + os.sep + entry.name))


def _visible_entries(folder: str, warn: bool) -> list[os.DirEntry]:
    try:
        with os.scandir(folder) as entries:
            # Word keeps a `~$` file beside an open document.
            visible = [entry for entry in entries if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        if warn:
            logger.warning(f"Skipped {folder}, which cannot be opened: {error.strerror}. Check its permissions.")
        return []
    return sorted(visible, key=lambda entry: entry.name, reverse=True)
