"""The files that an assistant is about. A command checks them before it waits for the models."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..documents.folders import walk
from ..documents.reading import is_document
from ..errors import InputError
from .indexing.location import index_folder
from .indexing.sources import Files

SAMPLE = Path(__file__).with_name("lighthouse.md")


def open_files(paths: Sequence[str | os.PathLike], encoding: str | None, cache: bool | str | os.PathLike) -> Files:
    """The arguments are those of `Assistant`. No file is read yet."""
    try:
        return Files(paths or [SAMPLE], encoding)
    except InputError:
        if cache and paths and not any(is_document(found.file) for found in walk(map(str, paths))):
            # The last document is gone, so its text must go too.
            shutil.rmtree(index_folder(paths, None if cache is True else Path(cache)), ignore_errors=True)
        raise


def describe(paths: Sequence[str]) -> str:
    """
    >>> describe(["notes/a.md", "notes/b.md"])
    'a.md and 1 more'
    """
    first, *others = paths or ["no documents"]
    return f"{Path(first).name} and {len(others):,} more" if others else Path(first).name
