"""hf-kgd's folder in the user's cache. Importing this needs no torch."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub.constants import HF_HOME

from ..data.atomic import reporting_full_disk


def cache_folder() -> Path:
    return Path(os.environ.get("HF_KGD_CACHE") or Path(HF_HOME, "hf-kgd"))


def made_once(cache: Path, name: str, fingerprint: str, make: Callable[[Path], None]) -> Path:
    """A folder of `cache`. If it is not there, one process has `make` write it atomically, and the others wait."""
    folder = cache / f"{name}-{fingerprint}"
    if not folder.is_dir():
        with reporting_full_disk(cache):
            cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{name}.lock"):
            for abandoned in cache.glob(f".{name}-*.partial-*"):
                shutil.rmtree(abandoned)
            if not folder.is_dir():
                make(folder)
    return folder
