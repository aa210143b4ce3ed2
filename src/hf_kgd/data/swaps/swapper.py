"""Drawing swapped rows from question-answering data."""

import hashlib
import json
import multiprocessing
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, Protocol

from tqdm import tqdm

from ...errors import InputError
from ..squad import Row, check_questions
from .dates import find_dates
from .name_kinds import swappable_names
from .name_swaps import find_names
from .names import Mention, Name
from .ner import NerFinder
from .numerals import read_numerals
from .offsets import exact_offsets
from .quantities import find_quantities
from .replacements import Replacements
from .sample import Edit, Entity, Sample
from .setting import Setting
from .years import find_years

DEFAULT_NER_MODEL = "dslim/bert-base-NER"

_MIN_PARAGRAPHS = 50  # read before the first swap, to have names to choose from
_TRIES = 10  # to find a grammatical replacement for an entity
# Consecutive duplicate draws before a question is dropped. It grows with the rows drawn, as new ones get rarer.
_PATIENCE, _PATIENCE_PER_ROW, _MAX_PATIENCE = 20, 10, 2_000
_PARAGRAPHS_PER_PROCESS = 200  # the fewest that justify a process's start-up time
_MAX_PROCESSES = 4  # unless asked for more: each holds a copy of the model


class Finder(Protocol):
    def mentions(self, context: str) -> list[Mention]:
        """The names in a paragraph."""

    def more_names(self, types: list[str]) -> Iterable[Name]:
        """Replacements, besides those in the data."""


class TypeSwaps:
    """New question-answering rows, in which entities are replaced by others of their type.

    Example:
        swaps = TypeSwaps(rows)  # with the Hub's `squad` columns
        swaps.draw(10_000, seed=0)

    | Argument | Meaning |
    |---|---|
    | `kb` | a knowledge base's file, to find and type names and to draw their replacements from |
    | `ner_model` | without `kb`, the Hub id or folder of the model that finds names; "none" swaps no names |
    | `swap_all` | swap every entity of the context, not only those of the question and answers |
    | `num_proc` | processes that find names, or `None` for up to 4. More than 1 needs a script's `__main__` guard |
    | `device` | of the NER model, by default the CPU. Any other device is used from one process |
    """

    def __init__(
        self,
        rows: Iterable[Any],
        *,
        kb: str | Path | None = None,
        ner_model: str = DEFAULT_NER_MODEL,
        swap_all: bool = False,
        num_proc: int | None = 1,
        device: str | None = None,
    ) -> None:
        self._paragraphs: dict[str, list[Row]] = {}
        for row in exact_offsets(check_questions(rows, "rows")):
            self._paragraphs.setdefault(row["context"], []).append(row)
        self._finder = _make_finder(kb, ner_model, device or "cpu")
        self._swap_all, self._num_proc = swap_all, num_proc if kb or device in (None, "cpu") else 1
        self._common_words = _lower_case_words(self._paragraphs) if self._finder else set()
        self._found: dict[str, list[Mention]] = {}
        self._names: dict[str, list[Name]] = {}

    def draw(self, num_swaps: int, seed: int | str = 0) -> list[Row]:
        """Exactly `num_swaps` distinct rows, each with its `source_id` and its `swaps`, or an `InputError`."""
        if num_swaps < 0:
            raise InputError("The number of swaps must be 0 or more.")
        sources = [row for rows in self._paragraphs.values() for row in rows]
        ids, seen = {row["id"] for row in sources}, set(map(_fingerprint, sources))
        numbers = count(1)
        swapped: list[Row] = []
        given: Counter[str] = Counter()

        def keep(source: Row, columns: Row | None) -> bool:
            if columns is None or (fingerprint := _fingerprint(columns)) in seen:
                return False
            seen.add(fingerprint)
            given[source["id"]] += 1
            new_id = next(name for number in numbers if (name := f"{source['id']}-swap-{number}") not in ids)
            swapped.append({"id": new_id, **columns, "source_id": source["id"]})
            return True

        random, replacements = Random(f"type swaps {seed}"), Replacements(self._common_words)
        unread = random.sample(list(self._paragraphs), len(self._paragraphs))
        usable: list[Row] = []
        types: set[str] = set()
        # First swap each question once, so that every analysed paragraph is used.
        while unread and len(swapped) < num_swaps:
            is_first = len(unread) == len(self._paragraphs)
            batch = self._take(unread, num_swaps - len(swapped), _MIN_PARAGRAPHS if is_first else 1)
            self._analyse(batch)
            names = [name for context in batch for name in self._names[context]]
            replacements.add(names)
            new_types = {name.kind.type for name in names} - types
            replacements.add(self._finder.more_names(sorted(new_types)) if self._finder else [])
            types |= new_types
            for row in _progress([row for context in batch for row in self._paragraphs[context]], "Swapping"):
                if len(swapped) < num_swaps and (entities := self._entities(sample := Sample(row), row, replacements)):
                    usable.append(row)
                    keep(row, _swap(sample, entities, random))
        # Then, for a small source, reuse the questions for as long as they yield new rows.
        while usable and len(swapped) < num_swaps:
            rows, usable = usable, []
            share = max(1, (num_swaps - len(swapped)) // len(rows))
            for row in _progress(rows, "Swapping again"):
                entities = self._entities(sample := Sample(row), row, replacements)
                for _ in range(min(share, num_swaps - len(swapped))):
                    patience = min(_PATIENCE + _PATIENCE_PER_ROW * given[row["id"]], _MAX_PATIENCE)
                    if not any(keep(row, _swap(sample, entities, random)) for _ in range(patience)):
                        break
                else:
                    usable.append(row)
        if len(swapped) < num_swaps:
            raise InputError(
                f"The {len(sources):,} training questions gave only {len(swapped):,} distinct swaps of the "
                f"{num_swaps:,} asked for. Ask for fewer, or add questions about names, dates and numbers."
            )
        return swapped

    def _take(self, unread: list[str], questions: int, at_least: int) -> list[str]:
        batch: list[str] = []
        while unread and (questions > 0 or len(batch) < at_least):
            batch.append(unread.pop())
            questions -= len(self._paragraphs[batch[-1]])
        return batch

    def _analyse(self, contexts: list[str]) -> None:
        new = [context for context in contexts if context not in self._names]
        for context, mentions in zip(new, _progress(self._mentions(new), "Finding names", len(new)), strict=True):
            self._found[context] = mentions
            self._names[context] = swappable_names(context, mentions, self._common_words)

    def _mentions(self, contexts: list[str]) -> Iterator[list[Mention]]:
        affordable = min(_MAX_PROCESSES, os.cpu_count() or 1, len(contexts) // _PARAGRAPHS_PER_PROCESS)
        processes = min(self._num_proc or affordable, len(contexts) // _MIN_PARAGRAPHS + 1)
        if self._finder is None or processes < 2:
            yield from (self._finder.mentions(context) if self._finder else [] for context in contexts)
            return
        # A fork could inherit a lock that one of torch's threads holds.
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker, (self._finder,))
        try:
            yield from pool.map(_find_in_worker, contexts, chunksize=8)
        finally:
            pool.shutdown(cancel_futures=True)

    def _entities(self, sample: Sample, row: Row, replacements: Replacements) -> list[Entity]:
        """Those that can be swapped. Empty if none is in both the context and the question or an answer."""
        numerals = read_numerals(sample)
        setting = Setting(sample, self._found[row["context"]], numerals)
        found = [
            *find_years(sample, numerals),
            *find_dates(sample),
            *find_quantities(sample, numerals, self._swap_all),
            *find_names(sample, self._names[row["context"]], setting, replacements, self._swap_all),
        ]
        found = [entity for entity in found if min(entity.spans)[0] < sample.question_start]
        found = [entity for entity in found if not sample.splits_an_answer(entity.spans)]
        relevant = [entity for entity in found if sample.in_question_or_answer(entity.spans)]
        return found if self._swap_all and relevant else relevant


def _swap(sample: Sample, entities: Sequence[Entity], random: Random) -> Row | None:
    """The columns of a new row, unless its question and answers are the old ones."""
    edits: list[Edit] = []
    used: set[str] = set()
    edited: set[int] = set()
    for entity in entities:
        offsets = {offset for span in entity.spans for offset in range(*span)}
        for _ in range(_TRIES if edited.isdisjoint(offsets) else 0):
            texts = entity.draw(random, with_this := set(used))
            own = [Edit(*span, text, entity.type) for span, text in zip(entity.spans, texts or (), strict=False)]
            if own and all(map(sample.is_grammatical, own)):
                edits, used, edited = edits + own, with_this, edited | offsets
                break
    return sample.edited(edits) if sample.in_question_or_answer(edit[:2] for edit in edits) else None


def _lower_case_words(contexts: Iterable[str]) -> set[str]:
    """The source is its own dictionary: a word that it also writes in lower case is more than a name."""
    words = {word for context in contexts for word in context.split()}
    return {word.rstrip(".,;:") for word in words if word.islower()}


def _make_finder(kb: str | Path | None, ner_model: str, device: str) -> Finder | None:
    if kb is not None:
        from .kb import KnowledgeBaseFinder

        return KnowledgeBaseFinder(kb)
    return None if ner_model.lower() == "none" else NerFinder(ner_model, device)


def _fingerprint(row: Row) -> bytes:
    return hashlib.sha256(json.dumps([row["question"], row["context"], row["answers"]]).encode()).digest()


def _progress(items: Iterable[Any], what: str, total: int | None = None) -> Iterable[Any]:
    return tqdm(items, what, total, delay=2, leave=False)


_worker_finder: Finder


def _start_worker(finder: Finder) -> None:
    from transformers.utils.logging import disable_progress_bar

    global _worker_finder
    _worker_finder = finder
    disable_progress_bar()


def _find_in_worker(context: str) -> list[Mention]:
    return _worker_finder.mentions(context)
