"""Files, compressed or not, as streams of bytes."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

import fsspec

from ..errors import InputError, first_line

READ_ERRORS = OSError, EOFError, zlib.error, lzma.LZMAError, BadZipFile


@contextmanager
def open_stream(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed as its name says."""
    compression = fsspec.utils.infer_compression(path.name.lower())
    try:
        with path.open("rb") as raw:
            options = {"filename": _only_file(raw, path)} if compression == "zip" else {}
            with fsspec.compression.compr[compression](raw, mode="rb", **options) as file:
                yield file
    except READ_ERRORS as error:
        raise InputError(f"{path} cannot be read: {first_line(error)}. Check that the file is complete.") from None


def _only_file(archive: IO[bytes], path: Path) -> str:
    """fsspec would read the first entry and drop the rest. A Mac adds entries of its own."""
    names = [name for name in ZipFile(archive).namelist() if not name.endswith("/") and "__MACOSX/" not in name]
    if len(names) != 1:
        raise InputError(f"{path} holds {len(names)} files. Unpack it, and name one.")
    return names[0]
