"""hf-kgd's folder in the user's cache. Importing this needs no torch."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub.constants import HF_HOME

from ..data.atomic import removing_new_empty_folders, reporting_full_disk
from ..data.full_disk import FullDiskError


def cache_folder() -> Path:
    return Path(os.environ.get("HF_KGD_CACHE") or Path(HF_HOME, "hf-kgd"))


def ensure_cached(cache: Path, name: str, fingerprint: str, make: Callable[[Path], None]) -> Path:
    """A folder of `cache`. If it is not there, one process has `make` write it atomically, and the others wait."""
    folder = cache / f"{name}-{fingerprint}"
    if folder.is_dir():
        return folder
    try:
        with removing_new_empty_folders(cache), reporting_full_disk(cache):
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / f"{name}.lock"):
                for abandoned in cache.glob(f".{name}-*.partial-*"):
                    shutil.rmtree(abandoned, ignore_errors=True)
                if not folder.is_dir():
                    make(folder)
    except FullDiskError as error:
        if not error.path.resolve().is_relative_to(cache.resolve()):  # The Hub's cache is the full one.
            raise
        raise FullDiskError(cache, error.reason, "set HF_KGD_CACHE to a folder on another disk") from error
    return folder
