"""How often a linker says "none of these" where it should, and where it should not.

python benchmarks/linking_declining.py DATA --kb wikipedia.kb
"""

import argparse
import csv
import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import hf_kgd
from hf_kgd.data.linked_text import read_linked_text
from hf_kgd.knowledge.adding import add_entities

PAIRS = Path(__file__).with_name("linking_pairs")
HIDDEN_SHARE = 0.3
EXAMPLES = 3


class Pair(NamedTuple):
    type: str
    true_use: str  # with the name in brackets
    other_sense: str

    @property
    def name(self) -> str:
        return re.search(r"\[(.*)\]", self.true_use)[1]


def read_pairs(split: str) -> list[Pair]:
    lines = (PAIRS / f"{split}.txt").read_text(encoding="utf-8").splitlines()
    return [Pair(*line.split(" | ")) for line in lines if not line.startswith("#")]


def as_row(sentence: str) -> dict:
    mention = {"start": sentence.index("["), "end": sentence.index("]") - 1}
    return {"text": re.sub(r"[][]", "", sentence), "mentions": [mention]}


def percent(flags: list[bool]) -> str:
    return f"{100 * sum(flags) / len(flags):.1f}"


def report_pairs(pipe: hf_kgd.DeepTypePipeline, label: str, table: dict[Pair, list[str]], in_plain_text: bool) -> None:
    """`table` has the cells `types` and `examples` of each pair's entity, which is its name's only candidate."""
    with TemporaryDirectory() as folder:
        with Path(folder, "pairs.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["entity", "types", "examples"], *([p.name, *c] for p, c in table.items())])
        add_entities(Path(folder, "pairs.kb"), Path(folder, "pairs.csv"))
        pipe.processor.knowledge_base = Path(folder, "pairs.kb")

        def is_linked(pair: Pair, sentence: str) -> bool:
            row = as_row(sentence)
            return any(result["entity"] == pair.name for result in pipe(row["text"] if in_plain_text else row))

        rejected = percent([not is_linked(pair, pair.other_sense) for pair in table])
        print(f"| {label} | {len(table)} | {rejected} | {percent([is_linked(p, p.true_use) for p in table])} |")
        pipe.processor.knowledge_base.close()


def report_all_pairs(pipe: hf_kgd.DeepTypePipeline, split: str) -> None:
    pairs = read_pairs(split)
    by_class, by_examples = {pair: [pair.type, ""] for pair in pairs}, {}
    for pair in pairs:
        others = [other.true_use for other in pairs if other.type == pair.type and other != pair]
        if len(others) >= EXAMPLES:
            by_examples[pair] = ["", "|".join(random.Random(pair.name).sample(others, EXAMPLES))]
    print("| The entity has | Pairs | Other senses rejected | True uses linked |\n|---|---|---|---|")
    report_pairs(pipe, "a class", by_class, in_plain_text=False)
    report_pairs(pipe, "a class, and the mention must be found", by_class, in_plain_text=True)
    report_pairs(pipe, f"{EXAMPLES} examples with other names", by_examples, in_plain_text=False)


def report_hidden_golds(pipe: hf_kgd.DeepTypePipeline, name: str, rows: list[dict]) -> None:
    rng, mentions = random.Random(0), [mention for row in rows for mention in row["mentions"]]
    hidden = {*rng.sample(range(len(mentions)), round(HIDDEN_SHARE * len(mentions)))}
    for mention in (mentions[place] for place in hidden):
        mention["candidates"] = [own for own in mention["candidates"] if own["entity"] != mention["entity"]]
    rest = [place for place in range(len(mentions)) if place not in hidden]
    on, off = (
        [result["entity"] for results in pipe(rows, batch_size=8, decline=decline) for result in results]
        for decline in (True, False)
    )
    accuracies = (percent([found[place] == mentions[place]["entity"] for place in rest]) for found in (on, off))
    print("| Data | Hidden golds | Rejected | Accuracy on the rest | Without declining |\n|---|---|---|---|---|")
    print(
        f"| {name} | {len(hidden):,} | {percent([on[place] is None for place in hidden])} | {' | '.join(accuracies)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds linking/wiki-SPLIT.jsonl.gz")
    parser.add_argument("--kb", required=True)
    parser.add_argument("--model", default="linker")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--limit", type=int, help="rows of Wikipedia")
    args = parser.parse_args()

    pipe, name = hf_kgd.load(args.model, kb=args.kb), f"wiki-{args.split}"
    rows = read_linked_text(args.data / "linking" / f"{name}.jsonl.gz", limit=args.limit)
    report_hidden_golds(pipe, name, sorted(rows, key=lambda row: len(row["text"])))
    report_all_pairs(pipe, args.split)


if __name__ == "__main__":
    main()
