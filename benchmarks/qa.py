"""Accuracy and speed of a question-answering model.

    python benchmarks/qa.py DATA accuracy --task article      also: paragraph, covid-qa, squad2-dev-part
    python benchmarks/qa.py DATA speed --precision int8       against a sliding window at the same precision
    python benchmarks/qa.py DATA baseline                     F1 beside that window's, which is slow
    python benchmarks/qa.py DATA first_stage                  how often it ranks the answer's sentence high
    python benchmarks/qa.py DATA beams                        plots F1 against time
    python benchmarks/qa.py DATA scaling                      time and memory up to a million words

Answers are kept under --output, so a stopped run goes on where it was. Use a new folder for a changed model.
"""

import argparse
import resource
import sys
from collections import defaultdict
from functools import partial
from math import hypot, nan
from pathlib import Path
from statistics import fmean, median, stdev

import torch
from qa_measures import sample, scores, seconds
from qa_sliding_window import SlidingWindow
from transformers import Pipeline

import hf_kgd
from hf_kgd.data.squad import read_questions
from hf_kgd.training.gnr.first_stage import labelled_queries

BEAM_SIZES = (1, 2, 4, 8)


def standard_error(values: list[float]) -> float:
    return stdev(values) / len(values) ** 0.5 if len(values) > 1 else nan


def with_error(values: list[float]) -> str:
    return f"{fmean(values):.1f} ± {standard_error(values):.1f}"


def log_of(args: argparse.Namespace, name: str) -> Path:
    return args.output / f"{name}-{args.precision}.jsonl"


def accuracy(pipe: Pipeline, args: argparse.Namespace) -> None:
    rows = sample(args.data, args.task)[: args.questions or 2000]
    answerable = [bool(row["answers"]["text"]) for row in rows]
    found = scores(partial(pipe, handle_impossible_answer=not all(answerable)), rows, log_of(args, args.task))
    print(f"{args.task}, {len(rows)} questions: EM {with_error(found['exact_match'])}, F1 {with_error(found['f1'])}")
    for kind, name in () if all(answerable) else ((True, "answerable"), (False, "unanswerable")):
        print(
            f"  {name}: F1 {with_error([f1 for f1, has in zip(found['f1'], answerable, strict=True) if has == kind])}"
        )


def speed(pipe: Pipeline, args: argparse.Namespace) -> None:
    """The pipeline's time depends on the question, so it gets many. The window's depends only on how many windows it
    reads, so it is timed on a few, and its time for a window is multiplied by the mean count over all the questions."""
    rows, window = sample(args.data, "article")[: args.questions or 400], SlidingWindow(args.precision)
    step = -(-len(rows) // args.timed)
    ours, timed = seconds({"ours": pipe, "window": window}, rows, every={"window": step}).values()
    counts = [len(window.windows(row["question"], row["context"]).encodings) for row in rows]
    rate = sum(timed) / sum(counts[::step])
    theirs = [rate * count for count in counts]
    ratio = sum(theirs) / sum(ours)
    errors = [
        standard_error([a - b / ratio for a, b in zip(ours, theirs, strict=True)]) / fmean(ours),
        standard_error([a - b for a, b in zip(timed, theirs[::step], strict=True)]) / fmean(timed),
    ]
    print(f"{len(rows)} questions, {torch.get_num_threads()} threads: {fmean(ours):.3f} s, median {median(ours):.3f}")
    print(f"window: {fmean(theirs):.2f} s, from {rate:.3f} s a window on {len(timed)} of them")
    print(f"{ratio:.1f} ± {ratio * hypot(*errors):.1f} times as fast")


def baseline(pipe: Pipeline, args: argparse.Namespace) -> None:
    rows = sample(args.data, "article")[: args.questions or 100]
    systems = {"article": pipe, "window": SlidingWindow(args.precision)}
    our_f1, their_f1 = (scores(system, rows, log_of(args, name))["f1"] for name, system in systems.items())
    gains = [a - b for a, b in zip(our_f1, their_f1, strict=True)]
    print(f"{len(rows)} questions: F1 {fmean(our_f1):.1f}, window {fmean(their_f1):.1f}, gain {with_error(gains)}")


@torch.inference_mode()
def first_stage(pipe: Pipeline, args: argparse.Namespace) -> None:
    """No encoder runs. A question shares no word if only its function words are in the gold's sentence."""
    rows = sorted(sample(args.data, "article")[: args.questions or 2000], key=lambda row: row["context"])
    reader, ranks = pipe.model.reader, defaultdict(list)
    for query in labelled_queries(pipe.processor, rows):
        gold, match = query.gold_path[0], query.context.lexical_index.match(query.question)
        lexical = reader.lexical_scorer([match.features])[0]
        stages = {"lexical scorer": lexical}
        if reader.soft_matcher:
            stages["soft matcher"] = reader.soft_matcher.rescore(query.context, match, lexical)
        shares_a_word = (match.terms.counts[gold] * match.terms.is_content).any()
        for group in ("all",) if shares_a_word else ("all", "no shared word"):
            for name, log_probs in stages.items():
                ranks[group, name].append(int((log_probs > log_probs[gold]).sum()))
    for (group, name), own in ranks.items():
        found = [f"in {size}: {with_error([100 * (rank < size) for rank in own])}" for size in (1, 4, 12)]
        print(f"{group}, {len(own)} questions, {name}: {', '.join(found)}")


def beams(pipe: Pipeline, args: argparse.Namespace) -> None:
    from matplotlib.figure import Figure

    rows = sample(args.data, "article")[: args.questions or 500]
    systems = {"default": pipe, **{f"beam {size}": partial(pipe, beam_size=size) for size in BEAM_SIZES}}
    logs = {name: log_of(args, "article" if name == "default" else name.replace(" ", "-")) for name in systems}
    f1 = {name: fmean(scores(system, rows, logs[name])["f1"]) for name, system in systems.items()}
    if not args.timed:
        print(f1)
        return
    times = {name: fmean(own) for name, own in seconds(systems, rows[: args.timed]).items()}
    figure = Figure(figsize=(5.5, 3.5), layout="constrained")
    axes = figure.subplots(
        subplot_kw={"xlabel": "time, relative to the default", "ylabel": f"F1, {len(rows)} questions"}
    )
    points = {name: (times[name] / times["default"], f1[name]) for name in systems}
    axes.plot(*zip(*list(points.values())[1:], strict=True), "o-")
    axes.plot(*points["default"], "*", markersize=12)
    axes.margins(0.15)
    for name, point in points.items():
        axes.annotate(name, point, xytext=(6, -11), textcoords="offset points")
        print(f"{name}: F1 {point[1]:.1f}, {point[0]:.2f} of the default's time")
    figure.savefig(args.output / "qa-beams.png", dpi=110)


def scaling(pipe: Pipeline, args: argparse.Namespace) -> None:
    rows = read_questions(args.data / "qa/squad-train.json.gz")
    text = "\n\n".join(dict.fromkeys(row["context"] for row in rows))
    questions, words = [row["question"] for row in rows[:150:50]], text.split(" ")
    del rows, text
    earlier = None
    for size in 10_000, 100_000, 1_000_000:
        context = " ".join(words[:size])
        asked = [{"question": question, "context": context} for question in questions]
        taken = fmean(seconds({"new": pipe}, asked)["new"])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
        growth = f", {taken / earlier:.1f} times the last" if earlier else ""
        print(f"{size:,} words: {taken:.2f} s{growth}; the process has peaked at {peak:.2f} GB")
        earlier = taken


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, speed, baseline, first_stage, beams, scaling)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds qa/squad-dev.json.gz and the others")
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", default="qa")
    parser.add_argument("--precision", default="fp32", choices=["fp32", "bf16", "int8"])
    parser.add_argument("--task", default="article", choices=["article", "paragraph", "covid-qa", "squad2-dev-part"])
    parser.add_argument("--questions", type=int, help="how many to score")
    parser.add_argument("--timed", type=int, default=14, help="how many to time with the window, or with each beam")
    parser.add_argument("--output", type=Path, default=Path("runs/qa-benchmark"))
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    parts[args.part](hf_kgd.load(args.model, precision=args.precision, device="cpu"), args)


if __name__ == "__main__":
    main()
