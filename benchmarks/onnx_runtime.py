"""The reader and the linker on torch, and as ONNX folders in fp32 and int8: their speed, and how far they agree.

python benchmarks/onnx_runtime.py DATA --kb wiki.kb
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

import torch
from qa_measures import sample
from tqdm import tqdm
from transformers import Pipeline

import hf_kgd
from hf_kgd.data.linked_text import read_linked_text
from hf_kgd.metrics import answer_f1
from hf_kgd.presets.onnx_folder import write_onnx_folder

BASELINE = "torch, fp32"


@dataclass
class Result:
    choice: object  # a span, or an entity
    score: float
    quality: float


@dataclass
class Run:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    results: list[Result] = field(default_factory=list)


Task = Callable[[Pipeline, dict], list[Result]]


def answer(pipe: Pipeline, row: dict) -> list[Result]:
    found = pipe(question=row["question"], context=row["context"])
    return [Result((found["start"], found["end"]), found["score"], answer_f1(found["answer"], row["answers"]["text"]))]


def link(pipe: Pipeline, row: dict) -> list[Result]:
    pairs = zip(pipe(row), row["mentions"], strict=True)
    return [Result(found["entity"], found["score"], 100 * (found["entity"] == gold["entity"])) for found, gold in pairs]


def runtimes(model: str, scratch: Path, **options: str) -> dict[str, Pipeline]:
    pipes = {BASELINE: hf_kgd.load(model, device="cpu", **options)}
    exported = hf_kgd.load(model, device="cpu")
    for precision in "fp32", "int8":
        write_onnx_folder(exported, scratch / precision, precision)
        pipes[f"ONNX, {precision}"] = hf_kgd.load(scratch / precision, **options)
    return pipes


def measure(pipes: dict[str, Pipeline], task: Task, rows: list[dict]) -> dict[str, Run]:
    """The first row warms up. They take each other row in a random order, so a slow spell or a cold cache hits all."""
    runs, rng = {name: Run() for name in pipes}, random.Random(0)
    for pipe in pipes.values():
        task(pipe, rows[0])
    for row in tqdm(rows[1:], "Timing", leave=False, disable=None):
        for name in rng.sample(list(pipes), len(pipes)):
            started, cpu_started = time.perf_counter(), time.process_time()
            runs[name].results += task(pipes[name], row)
            runs[name].seconds += time.perf_counter() - started
            runs[name].cpu_seconds += time.process_time() - cpu_started
    return runs


def report(runs: dict[str, Run], unit: str, quality: str) -> None:
    baseline = runs[BASELINE]
    print(f"\n{len(baseline.results):,} {unit}s, {torch.get_num_threads()} threads\n")
    print(
        f"| Runtime | ms a {unit} | Times as fast | CPU time | Same result, % | Largest change of score | {quality} |"
    )
    print("|---" * 7 + "|")
    for name, run in runs.items():
        pairs = zip(run.results, baseline.results, strict=True)
        changes = [abs(ours.score - theirs.score) for ours, theirs in pairs if ours.choice == theirs.choice]
        cells = [
            name,
            f"{1000 * run.seconds / len(run.results):.1f}",
            f"{baseline.seconds / run.seconds:.2f}",
            f"{run.cpu_seconds / baseline.cpu_seconds:.2f}",
            f"{100 * len(changes) / len(run.results):.1f}",
            f"{max(changes, default=0):.1g}",
            f"{fmean(result.quality for result in run.results):.1f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds qa/ and linking/")
    parser.add_argument("--kb", required=True)
    parser.add_argument("--reader", default="qa")
    parser.add_argument("--linker", default="linker")
    parser.add_argument("--questions", type=int, default=100, help="each on a whole article; 0 skips the reader")
    parser.add_argument("--paragraphs", type=int, default=300, help="of wiki-test; 0 skips the linker")
    args = parser.parse_args()

    if args.questions:
        questions = sample(args.data, "article")[: args.questions + 1]
        for number, row in enumerate(questions):
            row["context"] += "\n" * (number % 2)  # The pipeline remembers its last text.
        with tempfile.TemporaryDirectory() as scratch:
            report(measure(runtimes(args.reader, Path(scratch)), answer, questions), "question", "F1")
    if args.paragraphs:
        paragraphs = [*read_linked_text(args.data / "linking/wiki-test.jsonl.gz")]
        paragraphs = random.Random(0).sample(paragraphs, args.paragraphs + 1)
        with tempfile.TemporaryDirectory() as scratch:
            report(measure(runtimes(args.linker, Path(scratch), kb=args.kb), link, paragraphs), "mention", "Accuracy")


if __name__ == "__main__":
    main()
