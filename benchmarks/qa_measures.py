"""Seeded samples of the reporting data, and a system's F1 and time on them."""

import json
import random
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from tqdm import tqdm

from hf_kgd.data.squad import Row, read_questions
from hf_kgd.metrics import answer_exact_match, answer_f1

System = Callable[..., dict]

VALIDATION_ARTICLES = 8  # of squad-dev; the preset was fitted on them


def sample(data: Path, task: str) -> list[Row]:
    """A task's questions in a seeded order, so that a smaller sample is the start of a larger one."""
    if task in ("article", "paragraph"):
        held_out = slice(VALIDATION_ARTICLES, None)
        rows = read_questions(data / "qa/squad-dev.json.gz", articles=held_out, whole_articles=task == "article")
    else:
        fitted = read_questions(data / "qa/squad-dev.json.gz", articles=slice(VALIDATION_ARTICLES))
        seen = {row["context"] for row in fitted}
        rows = [row for row in read_questions(data / f"qa/{task}.json.gz") if row["context"] not in seen]
    random.Random(0).shuffle(rows)
    return rows


def scores(system: System, rows: list[Row], log: Path) -> dict[str, list[float]]:
    """Each question's exact match and F1. Answers are added to `log`, and those already there are not asked again."""
    log.touch()
    answers = dict(map(json.loads, log.read_text(encoding="utf-8").splitlines()))
    for row in tqdm([row for row in rows if row["id"] not in answers], log.stem, leave=False, disable=None):
        answers[row["id"]] = system(question=row["question"], context=row["context"])["answer"]
        _note(log, row, answers[row["id"]])
    measures = {"exact_match": answer_exact_match, "f1": answer_f1}
    return {
        name: [measure(answers[row["id"]], row["answers"]["text"]) for row in rows]
        for name, measure in measures.items()
    }


def seconds(systems: dict[str, System], rows: list[Row], every: dict[str, int] | None = None) -> dict[str, list[float]]:
    """Each system's times for a question on a text new to it. They take turns, so a slow spell hits them all.

    A system that is named in `every` is asked only every so many questions, from the first on.
    """
    for system in systems.values():
        system(question="What is warming up?", context="The model is warming up. It will be timed next.")
    times: dict[str, list[float]] = {name: [] for name in systems}
    endings = cycle(["\n" * count for count in range(len(systems) + 2)])  # The pipeline remembers its last text.
    for number, row in enumerate(tqdm(rows, "Timing", leave=False, disable=None)):
        for name, system in systems.items():
            if number % (every or {}).get(name, 1) == 0:
                context = row["context"] + next(endings)
                start = time.perf_counter()
                system(question=row["question"], context=context)
                times[name].append(time.perf_counter() - start)
    return times


def _note(log: Path, row: Row, answer: str) -> None:
    with log.open("a", encoding="utf-8") as file:
        print(json.dumps([row["id"], answer]), file=file)
