"""The ratings file of a running study. Each rating is on disk before its rater is told so."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from ...data.atomic import atomic_path
from ...errors import InputError
from ...experiments.ratings import collected
from ...experiments.ratings.reading import Rating, read_ratings

MAX_NAME_LENGTH = 200


def tidy_name(name: str) -> str:
    """A system's, rater's or item's name, as it will read back from the file."""
    tidy = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(tidy) <= MAX_NAME_LENGTH or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in tidy):
        raise InputError(f"{name[:40]!r} cannot be a name. Use 1 to {MAX_NAME_LENGTH} printable characters.")
    return tidy


class RatingLog:
    """A file to which ratings are only added, each once. It is made with the first of them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        content = self._whole_content()
        self.ratings = read_ratings(path) if len(content.strip().splitlines()) > 1 else []
        self._keys = {*map(_key, self.ratings)}

    def check_aspects(self, aspects: Collection[str]) -> None:
        if any(rating.aspect not in aspects for rating in self.ratings):
            raise InputError(f"{self.path} holds ratings of another kind. Give --output a new file.")

    def add(self, ratings: Iterable[Rating]) -> None:
        """Write those that are new. If that fails, none of them counts."""
        new = [rating for rating in ratings if _key(rating) not in self._keys]
        if not new:
            return
        content = self._whole_content()
        if not content:  # The file is new, or was deleted while we ran.
            with atomic_path(self.path) as file:
                file.write_bytes(content := collected.EMPTY_FILE + _lines(self.ratings))
        with self.path.open("r+b", buffering=0) as stream:
            stream.truncate(stream.seek(len(content)))
            try:
                rest = (b"" if content.endswith(b"\n") else b"\n") + _lines(new)
                while rest:
                    rest = rest[stream.write(rest) :]
                os.fsync(stream.fileno())
            except OSError:
                stream.truncate(len(content))
                raise
        self.ratings += new
        self._keys.update(map(_key, new))

    def _whole_content(self) -> bytes:
        """Read anew for each write, since a spreadsheet may have saved the file in its own way meanwhile."""
        content = self.path.read_bytes() if self.path.exists() else b""
        if content and not collected.is_collected(content):
            raise ForeignFileError(
                f"{self.path} does not have the columns and commas that ratings collect writes, so nothing is added "
                "to it. Give --output a new file."
            )
        return collected.without_torn_line(content)


class ForeignFileError(OSError):
    """The output is a file that we must not add to."""


@contextmanager
def open_log(path: Path) -> Iterator[RatingLog]:
    """Two servers on one file would each miss the other's ratings, so the second is refused."""
    if path.is_dir() or path.suffix.lower() != ".csv":
        raise InputError(f"{path} is not the name of a CSV file. Give --output one such as ratings.csv.")
    file = path.resolve()
    if file.exists() and not os.access(file, os.W_OK):
        raise InputError(f"{path} is read-only. Allow writing to it, or give --output a new file.")
    try:
        held = FileLock(file.with_name(f".{file.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another ratings collect is writing {path}. Stop it, or give --output a new file.") from None
    with held:
        yield RatingLog(path)


def _key(rating: Rating) -> tuple[str | None, ...]:
    return rating.rater, rating.item, rating.system, rating.aspect


def _lines(ratings: Iterable[Rating]) -> bytes:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return collected.format_lines([_cells(rating, now)[name] for name in collected.COLUMNS] for rating in ratings)


def _cells(rating: Rating, time: str) -> dict[str, str]:
    texts = {
        name: collected.escape_cell(getattr(rating, name)) for name in ("system", "rater", "aspect", "item", "text")
    }
    numbers = {"score": rating.score, "lowest_score": rating.scale.low, "highest_score": rating.scale.high}
    numbers["format_version"] = collected.FORMAT_VERSION
    return {"time": time} | texts | {name: f"{number:g}" for name, number in numbers.items()}
