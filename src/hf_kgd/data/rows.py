"""Rows from JSON Lines, JSON or Parquet, compressed or not, from a `datasets` folder, or from the Hub."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ..errors import InputError, first_line
from .streams import open_stream

_BLOCK_BYTES = 2**20
_FILE_NAME = re.compile(r"\.(?:jsonl?|ndjson|parquet|gz|bz2|xz|zst|zip|csv|tsv|txt)$", re.IGNORECASE)
_HUB_ID = re.compile(r"[\w-][\w.-]*/[\w.-]+(?::\w+)?")
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def read_rows(source: str | Path, split: str = "train") -> Iterator[tuple[str, Any]]:
    """Each row with its place, such as "a.jsonl, row 3", for error messages.

    A folder or Hub id gives `split`, or its only one. `SOURCE:SPLIT` names another.
    """
    found = False
    for number, row in _numbered_rows(str(source), split):
        found = True
        yield f"{source}, row {number}", row
    if not found:
        raise InputError(f"{source} is empty. It needs at least one row.")


def is_hub_id(source: str) -> bool:
    return bool(_HUB_ID.fullmatch(source)) and not _FILE_NAME.search(source)


def split_names(source: str) -> list[str]:
    """The splits of a `datasets` folder or Hub id. One saved without splits has none."""
    loaded = _load(source, source)
    return list(loaded) if isinstance(loaded, dict) else []


def _numbered_rows(source: str, split: str) -> Iterator[tuple[int, Any]]:
    path = Path(source)
    if not path.exists() or path.is_dir():
        yield from enumerate(_data_set(source, split), 1)
        return
    with open_stream(path) as file:
        block = _whole_lines(file)
        if not block.startswith(b"PAR1"):
            yield from _json(block, file, source)
        else:  # Parquet is read by seeking, which a pipe cannot do and a compressed file does slowly.
            plain = isinstance(file, io.BufferedReader) and file.seekable()
            yield from _parquet(file if plain else io.BytesIO(block + file.read()), source)


def _whole_lines(file: IO[bytes]) -> bytes:
    return file.read(_BLOCK_BYTES) + file.readline()


def decode(content: bytes, source: str | Path, first_line_number: int = 1) -> str:
    """The text of a UTF-8 file, with its line ends and byte order mark as they are."""
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + first_line_number
        advice = 'Save it as UTF-8, not as ANSI or "Unicode". In a spreadsheet, choose "CSV UTF-8".'
        raise InputError(f"{source}, line {line}: this is not UTF-8 text. {advice}") from None


def _json(block: bytes, file: IO[bytes], source: str) -> Iterator[tuple[int, Any]]:
    """JSON values one after another, numbered by line. The items of a list are numbered by position.

    JSON Lines are read a block at a time. Any other layout is read whole, once a value outruns its block.
    """
    decoder, top = json.JSONDecoder(), 1  # The number of the block's first line.
    while block:
        text, end, line, counted = decode(block, source, top), 0, top, 0
        while start := _NOT_SPACE.search(text, end):
            line, counted = line + text.count("\n", counted, start.start()), start.start()
            try:
                value, end = decoder.raw_decode(text, start.start())
            except json.JSONDecodeError as error:
                if error.pos == len(text) and (rest := decode(file.read(), source, top + text.count("\n"))):
                    text += rest
                    continue
                place = f"line {top + error.lineno - 1}, column {error.colno}"
                raise InputError(
                    f"{source}, row {line}: this is not JSON ({error.msg}: {place}). "
                    "The file must be whole, and hold one JSON value or one per line."
                ) from None
            except (RecursionError, ValueError):
                raise InputError(
                    f"{source}, row {line}: a value is too deeply nested or too long. Remove it."
                ) from None
            yield from enumerate(value, 1) if isinstance(value, list) else [(line, value)]
        block, top = _whole_lines(file), top + text.count("\n")


def _parquet(file: IO[bytes], source: str) -> Iterator[tuple[int, Any]]:
    import pyarrow
    import pyarrow.parquet

    try:
        reader = pyarrow.parquet.ParquetFile(file, buffer_size=_BLOCK_BYTES, pre_buffer=False)
        batches = reader.iter_batches(batch_size=256, use_threads=False)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"{source} cannot be read: {first_line(error)}. Check that the file is complete.") from None


def _data_set(source: str, split: str) -> Any:
    name, _, named_split = source.rpartition(":")
    if Path(source).is_dir() or not name or not named_split.isidentifier():
        name, named_split = source, ""
    loaded = _load(name, source)
    if not isinstance(loaded, dict):
        return loaded
    if len(loaded) == 1 and not named_split:
        return next(iter(loaded.values()))
    if (named_split or split) not in loaded:
        raise InputError(f"{name} has the splits {', '.join(loaded)}. Name one, as in {name}:{next(iter(loaded))}.")
    return loaded[named_split or split]


def _load(name: str, source: str) -> Any:
    folder = Path(name)
    if not folder.is_dir() and not is_hub_id(name):
        raise InputError(f"{source}: there is no such file or folder. Check the path.")

    import datasets

    try:
        saved = (folder / "state.json").exists() or (folder / "dataset_dict.json").exists()
        loaded = datasets.load_from_disk(name) if saved else datasets.load_dataset(name)
    except Exception as error:  # `datasets` has no common base for its errors.
        what = "is not a data set" if folder.is_dir() else "is neither a folder nor a data set on the Hub"
        raise InputError(f"{source} {what}: {first_line(error)}. Check the name.") from None
    return loaded
