"""What a start and a turn cost over many sentences, against few.

A start is the whole `hf-kgd chat` command with one question, in a process of its own. For the turns, each setting
answers the same questions with its memos emptied, and the settings take turns so that drift cancels.
"""

import argparse
import copy
import os
import random
import re
import resource
import subprocess
import sys
import time
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from chat_cases import Quoting, questions_of, read_articles

import hf_kgd
from hf_kgd.documents.sentences import split_sentences
from hf_kgd.presets.merging import merged_checkpoint

_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{5,}")


def write_corpus(articles: list[Any], sentences: int, folder: Path) -> list[Any]:
    """Articles as files, up to `sentences`. Each repeat of them has new long names, so the vocabulary grows too."""
    folder.mkdir()
    sizes: dict[int, int] = {}
    for number in count():
        repeat, place = divmod(number, len(articles))
        text = "\n\n".join(paragraph["context"] for paragraph in articles[place]["paragraphs"])
        sizes[place] = sizes.get(place) or len(split_sentences(text))
        text = _NAME.sub(rf"\g<0>{'aeiou'[repeat % 5]}{chr(98 + repeat % 24)}", text) if repeat else text
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")
        if (sentences := sentences - sizes[place]) <= 0:
            break
    return articles[: number + 1]


def time_start(folder: Path, cache: Path, question: str) -> float:
    command, start = [sys.executable, "-m", "hf_kgd.cli", "chat", folder, "--json"], time.perf_counter()
    environment = os.environ | {"HF_KGD_CACHE": str(cache)}
    subprocess.run(command, input=question.encode(), env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def report_starts(folder: Path, cache: Path, question: str) -> None:
    cache.mkdir()
    for checkpoint in map(merged_checkpoint, ("dialogue", "qa")):  # Preparing the presets is no part of a start.
        (cache / checkpoint.name).symlink_to(checkpoint)
    first, second = (time_start(folder, cache, question) for _ in range(2))
    print(f"First start {first:.1f} s, second {second:.1f} s: {first / second:.1f} times as fast")
    with (folder / "0.txt").open("a") as file:
        file.write("\n\nThis line is new.")
    print(f"After a change to one file {time_start(folder, cache, question):.1f} s")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    stored = sum(file.stat().st_size for file in (cache / "indexes").rglob("*") if file.is_file())
    print(f"Peak memory of the three {peak / 1e9:.2f} GB. The index takes {stored / 1e6:.0f} MB on disk", flush=True)


def report_turns(few: Path, many: Path, cache: Path, timed: list[str], opening: list[str]) -> None:
    pipe, reader = hf_kgd.load("dialogue"), hf_kgd.load("qa")
    settings = {}
    for folder, turn in ((few, 5), (few, 200), (many, 5)):
        assistant, walker = (
            kind(folder, model=pipe, reader=reader, cache=cache) for kind in (hf_kgd.Assistant, Quoting)
        )
        # Most of the way is walked with cheap lines; the turns that the model rereads are real questions.
        for line in [*islice(cycle(["Tell me more.", "ok"]), turn - 5), *opening]:
            walker.reply(line)
        assistant._thread = walker._thread
        settings[f"turn {turn} over {len(assistant._entries):,} sentences"] = assistant

    seconds = dict.fromkeys(settings, 0.0)
    for question in timed:
        for name, assistant in settings.items():
            pipe.model.vector_memo.clear()
            pipe.model.rerank_memo.clear()
            start = time.perf_counter()
            copy.copy(assistant).reply(question)
            seconds[name] += (time.perf_counter() - start) / len(timed)
    for name, cost in seconds.items():
        print(f"{name:<36}{cost:6.2f} s{cost / next(iter(seconds.values())):6.2f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--few", type=int, default=10_000, help="sentences")
    parser.add_argument("--many", type=int, default=1_000_000, help="sentences")
    parser.add_argument("--questions", type=int, default=12)
    args = parser.parse_args()
    articles = read_articles(args.data / "qa/squad-train.json.gz")
    with TemporaryDirectory() as name:
        few, many, cache = (Path(name, part) for part in ("few", "many", "cache"))
        asked = random.Random(0).sample(questions_of(write_corpus(articles, args.few, few)), args.questions + 4)
        questions = [qa["question"] for qa in asked]
        write_corpus(articles, args.many, many)
        report_starts(many, cache, questions[0])
        report_turns(few, many, cache / "indexes", questions[4:], questions[:4])


if __name__ == "__main__":
    main()
