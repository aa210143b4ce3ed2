"""SQuAD (Rajpurkar et al., 2016), or any data in its layout, with Type Swaps added to the train split."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import datasets
from datasets import List, Value

from ...errors import InputError
from ..rows import is_hub_id, split_names
from ..squad import Row, read_questions_lazily
from ..swaps.offsets import exact_offsets, missing_answer
from ..swaps.swapper import DEFAULT_NER_MODEL, TypeSwaps
from .base import SourceBuilder, SourceConfig
from .sources import SourceFile, download, find_splits, plain_split

_OFFICIAL = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_DATASETS_FOLDER_FILES = ("dataset_dict.json", "state.json", "data/*.parquet")


@dataclass
class TypeSwappedSquadConfig(SourceConfig):
    num_swaps: int = 10_000
    seed: int = 0
    kb: str | None = None
    ner_model: str = DEFAULT_NER_MODEL
    swap_all: bool = False
    num_proc: int | None = 1
    device: str | None = None

    def options(self) -> dict[str, Any]:
        options = super().options()
        del options["ner_model" if self.kb else "kb"]
        if self.kb or self.device in (None, "cpu"):  # Another device rounds differently, and may find other names.
            del options["device"]
        # A card is public, so it names a local file without its path.
        paths = (key for key in ("kb", "ner_model") if key in options and Path(options[key]).exists())
        return options | {key: Path(options[key]).resolve().name for key in paths}


class TypeSwappedSquadBuilder(SourceBuilder):
    NAME = "type-swapped-squad"
    BUILDER_CONFIG_CLASS = TypeSwappedSquadConfig
    DEFAULT_WRITER_BATCH_SIZE = 1_000
    FEATURES = datasets.Features(
        id=Value("string"),
        title=Value("string"),
        context=Value("string"),
        question=Value("string"),
        answers={"text": List(Value("string")), "answer_start": List(Value("int32"))},
        source_id=Value("string"),
        swaps=List({"type": Value("string"), "old": Value("string"), "new": Value("string")}),
    )
    SPLITS = ("train", "validation", "test")
    DOWNLOADS: ClassVar = {
        f"{_OFFICIAL}/train-v1.1.json": "3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955",
        f"{_OFFICIAL}/dev-v1.1.json": "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9",
    }

    def find_splits(self, download_manager: Any) -> dict[str, list[Row]]:
        """Every split is read and checked here, so that a fault in the last does not wait for the swaps."""
        sources = self._sources(download_manager)
        if self.config.num_swaps and "train" not in sources:
            split, source = next(iter(sources.items()))
            raise InputError(
                f"{source} is the {split} split by its name, and such rows are never swapped into training. "
                'If they are training rows, put "train" in the name instead. Or pass --num-swaps 0.'
            )
        return {split: self._read(split, source) for split, source in sources.items()}

    def rows(self, split: str, source: list[Row]) -> Iterator[Row]:
        config, swapped = self.config, []
        stated, source = source, exact_offsets(source)
        if split == "train" and config.num_swaps:
            options = {key: getattr(config, key) for key in ("kb", "ner_model", "swap_all", "num_proc", "device")}
            swapped = TypeSwaps(source, **options).draw(config.num_swaps, config.seed)
        mended = sum(old["answers"] != new["answers"] for old, new in zip(stated, source, strict=True))
        self.report.count(split).update(swapped=len(swapped), with_mended_offsets=mended)
        for row in source:
            columns = {key: row[key] for key in ("id", "title", "context", "question", "answers")}
            yield {**columns, "source_id": None, "swaps": []}
        titles = {row["id"]: row["title"] for row in source}
        yield from ({**row, "title": titles[row["source_id"]]} for row in swapped)

    def _sources(self, download_manager: Any) -> Mapping[str, SourceFile | str]:
        source = self.config.source
        if source is None:
            paths = download(download_manager, self.DOWNLOADS)
            return {split: SourceFile(path) for split, path in zip(self.SPLITS, paths, strict=False)}
        path = Path(source)
        if not (any(any(path.glob(mark)) for mark in _DATASETS_FOLDER_FILES) if path.exists() else is_hub_id(source)):
            return find_splits(path, plain_split)
        names = split_names(source)
        found = {plain_split(name): f"{source}:{name}" for name in names}
        if None in found or len(found) < len(names):
            raise InputError(f"{source} has the splits {', '.join(names)}. Call them {', '.join(self.SPLITS)}.")
        return {str(split): place for split, place in found.items()} or {plain_split(path.name) or "train": source}

    def _read(self, split: str, source: SourceFile | str) -> list[Row]:
        with _as_path(source) as path:
            read = list(read_questions_lazily(path, other_columns=("title", "source_id", "swaps")))
        # An earlier build's swaps state false facts, and must not pass for original rows.
        rows = [{**row, "title": str(row["title"] or "")} for row in read if not (row["source_id"] and row["swaps"])]
        if not rows:
            raise InputError(f"{source} holds only swapped rows. Give the rows that they were made from.")
        if len(rows) < len(read):
            self.report.count(split)["earlier_swaps_left_out"] = len(read) - len(rows)
        name = source.name if isinstance(source, SourceFile) else Path(source).name
        for row_id, times in Counter(row["id"] for row in rows).items():
            if times > 1:
                raise InputError(f"{source}: {times} questions have the id {row_id}. Give each its own.")
        kept = []
        for row in rows:
            try:
                "".join(row[key] for key in ("id", "title", "context", "question")).encode()
            except UnicodeEncodeError:
                raise InputError(f"{source}, id {row['id']!a}: a text holds half of a character. Remove it.") from None
            if (answer := missing_answer(row)) is None:
                kept.append(row)
            else:
                self.report.skip(name, f"id {row['id']}", f"the answer {answer[:60]!r} is not in its context")
        if not kept:
            raise InputError(f"{source}: no answer is in its context, as in id {rows[0]['id']}. Copy them exactly.")
        return kept


@contextmanager
def _as_path(source: SourceFile | str) -> Iterator[str]:
    """What `read_questions` takes. An archive's member is copied out, and errors still call it by its name."""
    if isinstance(source, str) or source.member is None:
        yield str(source)
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "member")
        with source.open() as member, copy.open("wb") as file:
            shutil.copyfileobj(member, file)
        try:
            yield str(copy)
        except InputError as error:
            raise InputError(str(error).replace(str(copy), str(source))) from None
