"""Swap some paragraphs of a SQuAD file, count the questions that can be swapped, and print rows to read.

python benchmarks/type_swaps_sample.py DATA/qa/squad-train.json.gz [--kb wiki.kb] [--paragraphs 5000 5130]

It uses only `TypeSwaps`, so it draws from an earlier release too. type_swaps_labels.yaml has the verdicts on its rows.
"""

import argparse
import json
import sys
from random import Random

from hf_kgd import TypeSwaps
from hf_kgd.data.squad import read_questions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("squad")
    parser.add_argument("--kb")
    parser.add_argument(
        "--paragraphs", type=int, nargs=2, default=(5000, 5130), help="a slice of the shuffled paragraphs"
    )
    parser.add_argument("--sample", type=int, default=100)
    args = parser.parse_args()
    by_context: dict[str, list[dict]] = {}
    for row in read_questions(args.squad):
        by_context.setdefault(row["context"], []).append(row)
    paragraphs = list(by_context.values())
    Random(0).shuffle(paragraphs)
    rows = [row for paragraph in paragraphs[slice(*args.paragraphs)] for row in paragraph]
    first_swaps: dict[str, dict] = {}
    for new in TypeSwaps(rows, kb=args.kb).draw(len(rows), seed=0):
        first_swaps.setdefault(new["source_id"], new)
    print(f"{len(first_swaps)} of {len(rows)} questions can be swapped.", file=sys.stderr)
    order = {row["id"]: position for position, row in enumerate(rows)}
    sample = Random(0).sample(list(first_swaps.values()), min(args.sample, len(first_swaps)))
    for number, new in enumerate(sorted(sample, key=lambda new: order[new["source_id"]]), 1):
        print(json.dumps({"number": number, **new}, ensure_ascii=False))


if __name__ == "__main__":
    main()
