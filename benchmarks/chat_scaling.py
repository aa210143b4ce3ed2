"""What a turn, a start and a changed file cost over many sentences, against few.

Embedding a million sentences takes hours on a CPU, so the first vectors of both indexes are random. Searching them is
the same work, but brings up other passages than real ones would. Questions and edited passages are truly embedded.
"""

import argparse
import random
import re
import resource
import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

import hf_kgd
from hf_kgd.assistant.loading import load_models
from hf_kgd.assistant.networks import Encoder
from hf_kgd.documents.sentences import split_sentences
from hf_kgd.training.ranker.corpus import read_articles, squad_row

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


def random_vectors(encoder: Encoder, texts: list[str]) -> np.ndarray:
    return np.random.default_rng(len(texts[0])).standard_normal((len(texts), encoder.size), np.float32)


def timed(name: str, work: Callable[[], Any]) -> Any:
    start, result = time.perf_counter(), work()
    print(f"{name:<46}{time.perf_counter() - start:7.1f} s", flush=True)
    return result


def report_turns(assistants: dict[str, hf_kgd.Assistant], questions: list[str]) -> None:
    """The settings take turns, so that drift cancels."""
    seconds = dict.fromkeys(assistants, 0.0)
    for question in questions:
        for name, assistant in assistants.items():
            start = time.process_time()
            assistant.reply(question)
            seconds[name] += (time.process_time() - start) / len(questions)
    for name, cost in seconds.items():
        print(f"{name:<46}{cost:7.2f} CPU s{cost / next(iter(seconds.values())):6.2f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--few", type=int, default=10_000, help="sentences")
    parser.add_argument("--many", type=int, default=1_000_000, help="sentences")
    parser.add_argument("--questions", type=int, default=30)
    args = parser.parse_args()
    articles, models = read_articles(args.data / "qa/squad-train.json.gz"), load_models()
    with TemporaryDirectory() as name:
        few, many, cache = (Path(name, part) for part in ("few", "many", "cache"))
        asked = random.Random(0).sample(squad_row(write_corpus(articles, args.few, few)).conversations, args.questions)
        write_corpus(articles, args.many, many)
        with patch.object(Encoder, "__call__", random_vectors):
            small = hf_kgd.Assistant(few, cache=cache, **models)
            timed("first start, without the encoder's work", lambda: hf_kgd.Assistant(many, cache=cache, **models))
        large = timed("second start, with the models loaded", lambda: hf_kgd.Assistant(many, cache=cache, **models))
        late = small.fork()
        for _ in range(200):
            late.reply("Tell me more.")
        settings = {
            f"{args.few:,} sentences": small,
            "the same after 200 turns": late,
            f"{args.many:,} sentences": large,
        }
        report_turns({f"a turn, {name}": own for name, own in settings.items()}, [turn.user for [turn] in asked])
        with (many / "0.txt").open("a", encoding="utf-8") as file:
            file.write("\n\nThis line is new.")
        timed("taking in one changed file", large.refresh)
        (many / "1.txt").unlink()
        timed("erasing one deleted file", large.refresh)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        stored = sum(file.stat().st_size for file in cache.rglob("*") if file.is_file())
        print(f"Peak memory {peak / 1e9:.2f} GB. The indexes take {stored / 1e6:.0f} MB on disk")


if __name__ == "__main__":
    main()
