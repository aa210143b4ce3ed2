"""How often the assistant's first source holds the answer, how often it declines, and what each model adds.

Each arm answers every line after the whole assistant's past, so the arms share the models' memos.
"""

import argparse
import copy
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from chat_cases import Case, Quoting, Scene, everyday, follow_ups, one_article, shuffled, split_articles, write_articles
from tqdm import tqdm

import hf_kgd
from hf_kgd.assistant.entities import Entities
from hf_kgd.assistant.thread import Thread
from hf_kgd.metrics.answers import answer_exact_match, answer_f1

MEASURES = ("shuffled", "declining", "follow-ups", "everyday")
ARMS = ("no GNR", "no SKT", "no embeddings")
Arm = Callable[[hf_kgd.Assistant, str], dict[str, Any] | None]


def altered(assistant: hf_kgd.Assistant, **parts: Any) -> hf_kgd.Assistant:
    other = copy.copy(assistant)
    other._examiner = replace(assistant._examiner, **parts)
    return other


def without_reader(assistant: hf_kgd.Assistant, line: str) -> dict[str, Any]:
    return altered(assistant, reader=None).reply(line)


def without_embeddings(assistant: hf_kgd.Assistant, line: str) -> dict[str, Any] | None:
    library = copy.copy(assistant._examiner.library)
    had_vectors, library.vectors = library.vectors is not None, None
    return altered(assistant, library=library).reply(line) if had_vectors else None


def without_selector(assistant: hf_kgd.Assistant, line: str) -> dict[str, Any]:
    """GNR searches the line's pool by itself, with no thread, and abstains by its own rule."""
    examiner, entries = assistant._examiner, assistant._entries
    numbers = sorted(examiner.pool(line, Thread()).numbers)
    parts = [("\n\n", " ")[number - 1 in numbers] + entries[number].sentence.plain for number in numbers]
    span = examiner.reader(question=line, context="".join(parts), handle_impossible_answer=True)
    if not span["answer"]:
        return {"response": "", "sources": [], "answer": None}
    source = parts[np.cumsum([*map(len, parts)]).searchsorted(span["start"], side="right")]
    return {"response": source, "sources": [{"text": source}], "answer": {"text": span["answer"]}}


def with_linker(linker: Any) -> Arm:
    def arm(assistant: hf_kgd.Assistant, line: str) -> dict[str, Any]:
        other = copy.copy(assistant)
        other._entities = Entities(linker, assistant._examiner.library)
        return other.reply(line)

    return arm


def outcome(case: Case, reply: dict[str, Any]) -> dict[str, float]:
    source, answer = "".join(source["text"] for source in reply["sources"][:1]), (reply["answer"] or {}).get("text", "")
    found = {"declined": not source}
    if case.answers:
        found |= {"source": case.held_by(source), "reply": bool(source) and case.held_by(reply["response"])}
    if case.answers and case.measure != "everyday":  # whose labels name the sentence only
        found |= {"EM": answer_exact_match(answer, case.answers) / 100, "F1": answer_f1(answer, case.answers) / 100}
    return found


def play(scene: Scene, assistant: hf_kgd.Assistant, arms: dict[str, Arm], every: int) -> Iterator[dict[str, Any]]:
    turns = 0
    for conversation in scene.conversations:
        assistant.reset()
        for case in conversation:
            past, turns = copy.copy(assistant), turns + 1
            reply = assistant.reply(case.line)
            replies = {"whole": reply}
            if case.measure != "opening" and turns % every == 0:
                replies |= {name: other for name, arm in arms.items() if (other := arm(past, case.line))}
            yield case._asdict() | {"reply": reply, "arms": {name: outcome(case, own) for name, own in replies.items()}}
            assistant = assistant if case.moves_on else past


def report(turns: list[dict[str, Any]]) -> None:
    """Each arm stands beside the whole assistant's figure on the same lines, in brackets."""
    groups = defaultdict(list)
    for turn in turns:
        for arm, found in turn["arms"].items():
            groups[turn["measure"], arm].append((found, turn["arms"]["whole"]))
    for (measure, arm), pairs in sorted(groups.items()):
        figures = []
        for name in pairs[0][0]:
            own, whole = 100 * np.mean([[found[name] for found in pair] for pair in pairs], axis=0)
            figures.append(f"{name} {own:.1f}" + f" ({whole:.1f})" * (arm != "whole"))
        print(f"{measure:<24}{arm:<15}{len(pairs):4}  {'  '.join(figures)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--model", default="dialogue")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument(
        "--questions", type=int, default=300, help="shuffled ones; half as many of each kind to decline"
    )
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--arms", nargs="*", choices=ARMS, default=ARMS)
    parser.add_argument("--kb", help="add an arm that links to this knowledge base")
    parser.add_argument("--every", type=int, default=1, help="run the arms on every n-th line")
    parser.add_argument("--generate", action="store_true", help="write the replies; else each is its source")
    parser.add_argument("--turns", type=Path, default=os.devnull, help="save every turn here, as JSON Lines")
    args = parser.parse_args()
    known = dict(zip(ARMS, (without_reader, without_selector, without_embeddings), strict=True))
    arms: dict[str, Arm] = {name: known[name] for name in args.arms}
    arms |= {"with DeepType": with_linker(hf_kgd.load("linker", kb=args.kb))} if args.kb else {}
    models = {"model": hf_kgd.load(args.model), "reader": hf_kgd.load("qa")}
    articles, turns = split_articles(args.data, args.split), []
    with TemporaryDirectory() as name, tqdm(unit="turn") as progress, args.turns.open("w") as log:
        write_articles(articles, folder := Path(name))
        scenes = {
            "shuffled": shuffled(articles, folder, args.questions),
            "declining": one_article(articles, folder, args.questions // 2),
            "follow-ups": follow_ups(articles, folder),
            "everyday": everyday(args.split),
        }
        for scene in (scene for measure in args.measures for scene in scenes[measure]):
            assistant = (hf_kgd.Assistant if args.generate else Quoting)(scene.path, cache=False, **models)
            for turn in play(scene, assistant, arms, args.every):
                turns.append(turn)
                print(json.dumps(turn), file=log, flush=True)
                progress.update()
    report(turns)


if __name__ == "__main__":
    main()
