"""A second start of `chat` with one question, against the import of transformers that no program of its kind avoids."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from hf_kgd.assistant.files import SAMPLE

BASELINE = [sys.executable, "-c", "from transformers import BertModel"]


def timed(command: list[str], question: str = "") -> tuple[float, float, str]:
    """Wall seconds, CPU seconds and the output, from the process's start to its end."""
    cpu, wall = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    output = subprocess.run(command, input=question, stdout=subprocess.PIPE, text=True, check=True).stdout
    return time.perf_counter() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="*", metavar="DOCS", help="default: a copy of the sample")
    parser.add_argument("--question", default="Who built the lighthouse?")
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, SAMPLE.name).write_bytes(SAMPLE.read_bytes())  # The sample itself has no stored index.
        chat = [sys.executable, "-m", "hf_kgd.cli", "chat", *(args.documents or [folder]), "--json"]
        print("first start:", json.loads(timed(chat, args.question)[2])["response"])
        pairs = [(timed(BASELINE), timed(chat, args.question)) for _ in range(args.repeats)]
    for column, clock in enumerate(("wall", "CPU")):
        baselines, ours = ([run[column] for run in runs] for runs in zip(*pairs, strict=True))
        ratios = [own / baseline for baseline, own in zip(baselines, ours, strict=True)]
        print(
            f"{clock}: {median(ours):.2f} s against {median(baselines):.2f} s, "
            f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"
        )


if __name__ == "__main__":
    main()
