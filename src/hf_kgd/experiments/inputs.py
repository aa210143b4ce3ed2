"""What a run reads: the user's files, known by their content, and the files that are made from them."""

import gzip
import hashlib
import json
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Any

from ..data.atomic import atomic_path
from ..data.builders.sources import sha256
from ..data.rows import read_rows
from ..knowledge.designing import read_mentions, search_type_system
from ..knowledge.mentions import Mention
from ..knowledge.type_files import format_type_system
from ..models.deeptype.knowledge_base import KnowledgeBase

SEARCHED_MENTIONS = 50_000
FINGERPRINT_LENGTH = 10


def path_of(source: str) -> Path:
    """The file or folder of `PATH` or `PATH:SPLIT`."""
    path = Path(source)
    return path if path.exists() else path.with_name(path.name.partition(":")[0])


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:FINGERPRINT_LENGTH]


def content_of(source: str) -> str:
    """A fingerprint of a source's bytes and split, which stays the same when its folder moves."""
    path = path_of(source)
    files = [path] if path.is_file() else sorted(path.rglob("*.parquet")) or sorted(path.rglob("*.*"))
    digests = [_digest(file, file.stat().st_mtime_ns) for file in files if file.is_file()]
    return fingerprint([digests, Path(source).name.removeprefix(path.name)])


@lru_cache
def _digest(file: Path, modified: int) -> str:
    return sha256(file)


def hide_labels(source: str, share: float, seed: int, output: Path) -> None:
    """Copy dialogues, keeping each turn's labels with a chance of `share`. A larger share keeps what a smaller does."""
    random = Random(seed)
    with atomic_path(output) as staging, gzip.open(staging, "wt", compresslevel=1, encoding="utf-8") as file:
        for _, row in read_rows(source, "train"):
            turns = [turn if random.random() < share else {**turn, "labels": []} for turn in row["turns"]]
            print(json.dumps({"topic": row.get("topic"), "turns": turns}), file=file)


def find_type_system(kb: str, source: str, method: str, seed: int, output: Path) -> None:
    found = search_type_system(_mentions(kb, source, content_of(kb) + content_of(source)), method, seed)
    with KnowledgeBase(kb) as knowledge_base, atomic_path(output) as file:
        titles = knowledge_base.titles(root for root, _ in found.types)
        comment = "Oracle {oracle:.2f} and J {j:.2f}, on {mentions:,} mentions.".format(**found.metrics)
        file.write_text(format_type_system(found.types, titles, comment), encoding="utf-8")


@lru_cache(maxsize=1)  # Reading them takes longer than a search.
def _mentions(kb: str, source: str, content: str) -> list[Mention]:
    with KnowledgeBase(kb) as knowledge_base:
        return read_mentions(source, knowledge_base, SEARCHED_MENTIONS)
