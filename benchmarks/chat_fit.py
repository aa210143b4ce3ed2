"""Fit the weights by which the assistant ranks sentences and declines, and rewrite `assistant/weights.py`.

It uses the validation articles and conversations only. Run it whenever a preset's weights change.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from chat_cases import Quoting, Scene, everyday, follow_ups, one_article, shuffled, split_articles, write_articles
from tqdm import tqdm

import hf_kgd
from hf_kgd.assistant import weights as module
from hf_kgd.assistant.judging import judge

RANK = ["selector", "relevance", "resolved", "similarity", "covered", "covered_nearby"]
RANK += ["same_document", "same_paragraph", "same_sentence", "on_topic"]
ACCEPT = ["selector", "doubt", "relevance", "resolved", "similarity", "covered", "covered_nearby", "known"]
ACCEPT += ["unknown_name", "length", "yes_or_no", "follows_up", "same_paragraph", "on_topic"]
SETS = {
    "with the reader": ([*RANK, "span"], [*ACCEPT, "answerable", "yes_or_no_answerable"]),
    "without it": (RANK, ACCEPT),
}
EVERYDAY_WEIGHT = 2.0  # These are few, and more like what users ask.
DECLINED_SHARE = 0.02  # of the answerable questions
PENALTY, FOLDS = 2.0, 5

Row = dict[str, Any]


def record(scenes: Iterable[Scene], models: dict[str, Any]) -> Iterator[Row]:
    """The signals of each question's finalists, and which of them hold the answer."""
    for scene in scenes:
        assistant, seen = Quoting(scene.path, cache=False, **models), []
        examine = assistant._examiner.examine

        def watched(*arguments: Any, examine: Callable = examine, seen: list = seen) -> Any:
            seen.append(examine(*arguments))
            return seen[-1]

        assistant._examiner.examine = watched
        for conversation in scene.conversations:
            assistant.reset()
            for case in conversation:
                thread = assistant._thread
                assistant.reply(case.line)
                assistant._thread = assistant._thread if case.moves_on else thread
                if seen and (evidence := seen.pop()).spans:
                    holds = [case.held_by(assistant._entries[number].text) for number in evidence.signals]
                    yield case._asdict() | {"signals": [*evidence.signals.values()], "holds": holds}


def minimise(loss: Callable[[torch.Tensor], torch.Tensor], scale: torch.Tensor) -> list[float]:
    """With a ridge penalty on the weights of the standardised signals."""
    weights = torch.zeros_like(scale, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimizer.zero_grad()
        total = loss(weights / scale) + PENALTY * weights.square().sum()
        total.backward()
        return total

    optimizer.step(step)
    return [round(weight, 3) for weight in (weights / scale).tolist()]


def importance(rows: list[Row]) -> torch.Tensor:
    return torch.tensor([EVERYDAY_WEIGHT if row["measure"].startswith("everyday") else 1.0 for row in rows])


def fit_rank(rows: list[Row], names: list[str]) -> dict[str, float]:
    """A softmax over each question's finalists."""
    rows, pad = [row for row in rows if any(row["holds"])], torch.nn.utils.rnn.pad_sequence
    values = pad([torch.tensor([[own[name] for name in names] for own in row["signals"]]) for row in rows], True)
    holds = pad([torch.tensor(row["holds"]).long() for row in rows], True, -1)

    def loss(weights: torch.Tensor) -> torch.Tensor:
        chances = (values @ weights).masked_fill(holds < 0, -torch.inf).softmax(1)
        return -(chances * (holds == 1)).sum(1).clamp(min=1e-9).log() @ importance(rows)

    return dict(zip(names, minimise(loss, values[holds >= 0].std(0) + 1e-3), strict=True))


def fit(rows: list[Row], rank_names: list[str], names: list[str]) -> dict[str, dict[str, float]]:
    rank = fit_rank(rows, rank_names)
    best = [decide(row, {"rank": rank, "accept": {}})[0] for row in rows]
    values = torch.tensor([[row["signals"][i][name] for name in names] for row, i in zip(rows, best, strict=True)])
    answerable = torch.tensor([bool(row["answers"]) for row in rows])
    # An answerable question with a wrong sentence is an example of neither kind.
    counts = importance(rows) * (
        torch.tensor([row["holds"][i] for row, i in zip(rows, best, strict=True)]) | ~answerable
    )
    centred = torch.cat([values - values.mean(0), torch.ones(len(rows), 1)], 1)

    def loss(weights: torch.Tensor) -> torch.Tensor:
        logistic = torch.nn.functional.binary_cross_entropy_with_logits
        return logistic(centred @ weights, answerable.float(), counts, reduction="sum")

    *accept, _ = minimise(loss, torch.cat([values.std(0) + 1e-3, torch.tensor([0.1])]))
    bias = -float((values @ torch.tensor(accept))[answerable].quantile(DECLINED_SHARE))
    return {"rank": rank, "accept": dict(zip(names, accept, strict=True)) | {"bias": round(bias, 3)}}


def decide(row: Row, weights: dict[str, dict[str, float]]) -> tuple[int, bool]:
    probabilities, margin = judge(dict(enumerate(row["signals"])), {"": weights})
    return next(iter(probabilities)), margin >= 0


def cross_validate(rows: list[Row], *names: list[str]) -> None:
    outcomes = defaultdict(list)
    for fold in range(FOLDS):
        weights = fit([row for number, row in enumerate(rows) if number % FOLDS != fold], *names)
        for row in rows[fold::FOLDS]:
            best, accepted = decide(row, weights)
            outcomes[row["measure"]].append((accepted and row["holds"][best], not accepted, any(row["holds"])))
    for measure, own in sorted(outcomes.items()):
        right, declined, reachable = 100 * np.mean(own, axis=0)
        print(f"  {measure:<24}{len(own):4}  right {right:5.1f}  declined {declined:5.1f}  in reach {reachable:5.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--questions", type=int, default=120, help="of each of SQuAD's three kinds")
    args = parser.parse_args()
    articles, models = (
        split_articles(args.data, "validation"),
        {"model": hf_kgd.load("dialogue"), "reader": hf_kgd.load("qa")},
    )
    with TemporaryDirectory() as name:
        write_articles(articles, folder := Path(name))
        squad = shuffled(articles, folder, args.questions), one_article(articles, folder, args.questions)
        scenes = chain(everyday("validation"), follow_ups(articles, folder), *squad)
        rows = [*tqdm(record(scenes, models), unit="question")]
    for name, names in SETS.items():
        print(f"{name}, in {FOLDS}-fold cross-validation")
        cross_validate(rows, *names)
    fitted = json.dumps({name: fit(rows, *names) for name, names in SETS.items()}, indent=4)
    header = '"""Written by `benchmarks/chat_fit.py`, for the presets."""\n\n'
    Path(module.__file__).write_text(header + "WEIGHTS = " + re.sub(r"(?<=[\d}])\n", ",\n", fitted) + "\n")


if __name__ == "__main__":
    main()
