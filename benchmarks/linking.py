"""A linker's accuracy on whole texts and on short lower-case cuts of them, and the sample sentences that it fails.

python benchmarks/linking.py DATA --kb wikipedia.kb
"""

import argparse
import re
from pathlib import Path

import hf_kgd
from hf_kgd.data.linked_text import read_linked_text
from hf_kgd.training.deeptype.evaluation import predict, score

SENTENCES = Path(__file__).with_name("linking_sentences.txt")
WORDS_EACH_SIDE = 7


def as_posts(rows: list[dict]) -> list[dict]:
    """Each mention alone in a few lower-case words without punctuation, as in a tweet."""
    posts = []
    for row in rows:
        for mention in row["mentions"]:
            text, start, end = row["text"], mention["start"], mention["end"]
            before, after = (re.findall(r"[\w'-]+", part.lower()) for part in (text[:start], text[end:]))
            left, name = "".join(f"{word} " for word in before[-WORDS_EACH_SIDE:]), text[start:end].lower()
            moved = {**mention, "start": len(left), "end": len(left) + len(name)}
            post = " ".join([left + name, *after[:WORDS_EACH_SIDE]])
            posts.append({"id": row["id"], "text": post, "mentions": [moved]})
    return posts


def sample_sentences() -> list[dict]:
    rows = []
    for line in SENTENCES.read_text(encoding="utf-8").splitlines()[1:]:
        before, name, after, entity = re.fullmatch(r"(.*)\[(.*)\](.*) \| (.*)", line).groups()
        mention = {"start": len(before), "end": len(before + name), "entity": entity}
        rows.append({"id": before + name + after, "text": before + name + after, "mentions": [mention]})
    return rows


def report(name: str, pipe: hf_kgd.DeepTypePipeline, rows: list[dict]) -> list[dict]:
    records = predict(pipe, rows)
    metrics = score(records, name)
    figures = (f"{metrics[key]:.1f}" for key in ("accuracy", "prior_accuracy", "oracle_accuracy"))
    print(f"| {name} | {metrics['mentions']:,} | {' | '.join(figures)} |", flush=True)
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds linking/NAME.jsonl.gz")
    parser.add_argument("--kb", required=True)
    parser.add_argument("--model", default="linker")
    parser.add_argument("--sets", nargs="*", default=["aida-b-typed", "aida-b-all", "wiki-test"], metavar="NAME")
    parser.add_argument("--limit", type=int, help="rows of each set")
    parser.add_argument("--no-decline", action="store_true", help="always pick a candidate")
    args = parser.parse_args()

    print("| Data | Mentions | Accuracy | Prior | Type oracle |\n|---|---|---|---|---|")
    pipe = hf_kgd.load(args.model, kb=args.kb, decline=not args.no_decline)
    for name in args.sets:
        rows = [*read_linked_text(args.data / "linking" / f"{name}.jsonl.gz", limit=args.limit)]
        report(name, pipe, rows)
        report(f"{name}, as posts", pipe, as_posts(rows))
    pipe.processor.knowledge_base = hf_kgd.load("linker").processor.knowledge_base
    for record in report("sample sentences", pipe, sample_sentences()):
        if record["entity"] != record["gold"]:
            print(f"{record['id']} -> {record['entity']} ({record['score']:.2f}), not {record['gold']}")


if __name__ == "__main__":
    main()
