"""Speed on whole documents against one encoder pass per mention, and the peak memory of `hf-kgd link`.

python benchmarks/linking_speed.py DATA --kb wikipedia.kb
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MEMORY_COPIES = 1, 4


def link_cost(text: str, model: str, kb: str) -> tuple[float, float]:
    """Seconds and peak megabytes of the command. Call it before importing torch: a child inherits our peak."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "text.txt")).write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "hf_kgd.cli", "link", str(file), "--model", model, "--kb", kb, "--json"]
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("hf-kgd link failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def compare_speed(rows: list[dict], model: str, kb: str) -> None:
    """The rival only runs the encoder, on the window that the pipeline reads each mention in, a document a batch."""
    import torch

    import hf_kgd

    pipe = hf_kgd.load(model, kb=kb, device="cpu")
    pipe(rows[0])
    ours = rival = 0.0
    for row in rows:
        inputs = pipe.processor(row, with_labels=False)
        started = time.perf_counter()
        pipe(row)
        between = time.perf_counter()
        with torch.inference_mode():
            for windows in inputs["mention_spans"][:, 0].split(8):
                pipe.model.encoder(inputs["input_ids"][windows], inputs["attention_mask"][windows])
        ours, rival = ours + between - started, rival + time.perf_counter() - between
    mentions = sum(len(row["mentions"]) for row in rows)
    print(f"{len(rows)} documents, {mentions:,} mentions, {torch.get_num_threads()} threads")
    print(f"mentions a second: {mentions / ours:.0f}, against {mentions / rival:.0f}: {rival / ours:.1f} times")


def main() -> None:
    from hf_kgd.data.linked_text import read_linked_text

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds linking/NAME.jsonl.gz")
    parser.add_argument("--kb", required=True)
    parser.add_argument("--model", default="linker")
    parser.add_argument("--set", default="aida-b-all", metavar="NAME")
    parser.add_argument("--every", type=int, default=4, metavar="N", help="take every Nth document")
    args = parser.parse_args()

    rows = [*read_linked_text(args.data / "linking" / f"{args.set}.jsonl.gz")][:: args.every]
    for copies in MEMORY_COPIES:
        text = "\n\n".join(row["text"] for row in rows * copies)
        seconds, megabytes = link_cost(text, args.model, args.kb)
        print(f"link on {len(text):,} characters of plain text: {seconds:.1f} s, peak {megabytes:.0f} MB", flush=True)
    compare_speed(rows, args.model, args.kb)


if __name__ == "__main__":
    main()
