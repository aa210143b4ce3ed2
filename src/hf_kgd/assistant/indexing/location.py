"""Where the index of a set of paths lies. Importing this needs no torch."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from ...presets.cache import cache_folder


def roots_of(paths: Iterable[str | os.PathLike]) -> list[str]:
    return sorted({str(Path(path).absolute()) for path in paths})


def index_folder(paths: Iterable[str | os.PathLike], parent: Path | None = None) -> Path:
    name = f"index-{hashlib.sha256(json.dumps(roots_of(paths)).encode()).hexdigest()[:16]}"
    return (parent or cache_folder() / "indexes").absolute() / name
