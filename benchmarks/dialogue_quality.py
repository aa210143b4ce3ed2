"""Selection accuracy and reply F1 on Wizard of Wikipedia and doc2dial. docs/benchmarks.md describes DATA."""

import argparse
import random
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hf_kgd
from hf_kgd.data.rows import read_rows
from hf_kgd.metrics import unigram_f1
from hf_kgd.models.skt.dialogue_rows import NO_KNOWLEDGE, Candidate, Turn, parse_dialogue
from hf_kgd.models.skt.replying import draft_replies, shown_reply
from hf_kgd.presets.generators import use_generator
from hf_kgd.training.skt.evaluation import Prediction, choices_of, predict, score

BATCH_SIZE = 16
# Model-written: a user's line, and a source with a condition, a negation, an address, a number or code.
SENTENCES = Path(__file__).with_name("dialogue_sentences.tsv")


@dataclass
class Reply(Prediction):
    draft: str = ""  # the generator's words, before the check


def source_of(prediction: Prediction) -> str:
    return "" if prediction.index == NO_KNOWLEDGE else prediction.turn.knowledge[prediction.index].text


def leaves_topic(prediction: Prediction, topic: str) -> bool:
    golds = [prediction.turn.knowledge[label] for label in prediction.turn.labels if label >= 0]
    return bool(golds) and all(gold.title != topic for gold in golds)


def add_replies(pipe: Any, predictions: list[Reply]) -> dict[str, float]:
    """Reply as the pipeline does, and give the percent of generated replies that are quoted, and that are hedged."""
    counts: Counter[str] = Counter()
    config, began = pipe.model.config, time.process_time()
    by_length = sorted(predictions, key=lambda p: len(source_of(p)))
    for start in range(0, len(by_length), BATCH_SIZE):
        group = by_length[start : start + BATCH_SIZE]
        for p, draft in zip(group, draft_replies(pipe.model, pipe.processor, *choices_of(group)), strict=True):
            p.response = shown_reply(config, draft, p.dialogue, p.index, p.score)
            p.draft = draft
            if p.index != NO_KNOWLEDGE:
                counts["replaced_by_source"] += p.response.endswith('"') and not source_of(p).rstrip().endswith('"')
            counts["hedged"] += "I'm not sure" in p.response
    generated = sum(p.index != NO_KNOWLEDGE for p in predictions)
    return {
        "generated_replies": generated,
        **{name: 100 * count / generated for name, count in counts.items()},
        "cpu_ms_per_reply": 1000 * (time.process_time() - began) / generated,
    }


def given_sentences() -> list[Reply]:
    """Each sentence as a sure choice, and after a question also as a guess, which is hedged."""
    pairs = [row.split("\t") for row in SENTENCES.read_text(encoding="utf-8").splitlines()]
    turns = [Turn(line, (Candidate("", text),)) for line, text in pairs]
    return [Reply((turn,), 0, chance) for turn in turns for chance in ((1, 0) if "?" in turn.user else (1,))]


def report(name: str, metrics: dict[str, float]) -> None:
    print(name, *(f"  {key:<24}{value:8.1f}" for key, value in metrics.items()), sep="\n", flush=True)


def write_transcript(predictions: list[Reply], file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8") as out:
        for p in predictions:
            gap = "\n" * (len(p.dialogue) == 1)
            print(f"{gap}you> {p.turn.user}\nbot> {p.response}\n     [{p.score:.2f}] {source_of(p)}", file=out)
            if p.draft and p.draft != p.response:
                print(f"     [draft] {p.draft}", file=out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--model", default="dialogue")
    parser.add_argument("--generator", metavar="ID", help="a pretrained generator, in place of the model's")
    parser.add_argument("--dialogues", type=int, metavar="N", help="score only a fixed random sample of each file")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--files", nargs="*", default=["wow", "doc2dial"], choices=["wow", "doc2dial"])
    parser.add_argument("--perplexity", action="store_true", help="also score people's replies under the generator")
    parser.add_argument("--transcripts", type=Path, help="a folder to write the replies to, for reading")
    args = parser.parse_args()
    pipe = hf_kgd.load(args.model)
    if args.generator:
        use_generator(pipe.model, pipe.processor, args.generator)
    if not args.dialogues:
        sentences = given_sentences()
        report(SENTENCES.name, add_replies(pipe, sentences))
        if args.transcripts:
            write_transcript(sentences, args.transcripts / "sentences.txt")
    print("The pools of wow-* are rebuilt, so its scores do not compare with the paper's tables.")
    for name in args.files:
        file = args.data / "dialogue" / f"{name}-{args.split}.jsonl.gz"
        rows = [row for _, row in read_rows(file)]
        rows = random.Random(0).sample(rows, args.dialogues) if args.dialogues else rows
        dialogues = list(map(parse_dialogue, rows))
        chosen = predict(pipe.model, pipe.processor, dialogues, perplexity=args.perplexity, generate=False)
        predictions = [Reply(**vars(prediction)) for prediction in chosen]
        checks = add_replies(pipe, predictions)
        metrics, references = score(predictions) | checks, [p.turn.response for p in predictions]
        metrics["unigram_f1_of_quoting"] = unigram_f1(list(map(source_of, predictions)), references)
        metrics["unigram_f1_of_drafts"] = unigram_f1([p.draft or p.response for p in predictions], references)
        openings = Counter(" ".join((p.response or "").split()[:3]) for p in predictions)
        metrics["commonest_opening"] = 100 * max(openings.values()) / len(predictions)
        topics = [row["topic"] for row in rows for _ in row["turns"]]
        if outside := [p for p, topic in zip(predictions, topics, strict=True) if leaves_topic(p, topic)]:
            metrics |= {"accuracy_outside_topic": score(outside)["accuracy"], "turns_outside_topic": len(outside)}
        report(file.name, metrics)
        if args.transcripts:
            write_transcript(predictions, args.transcripts / f"{name}-{args.split}.txt")


if __name__ == "__main__":
    main()
