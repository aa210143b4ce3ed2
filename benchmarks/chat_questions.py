"""The assistant's measures on the asking sets and on SQuAD, what each part adds, and the confidence's calibration.

The arms share the networks' outputs, so that switching a part off costs little.
"""

import argparse
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import hf_kgd
from hf_kgd.assistant.evaluation import predict
from hf_kgd.assistant.loading import load_models
from hf_kgd.assistant.networks import Encoder, Reranker
from hf_kgd.assistant.ranking.reader import Reader
from hf_kgd.data.asking import AskingRow, read_asking_rows
from hf_kgd.metrics.asking import Judgement, asking_metrics, calibration_bins
from hf_kgd.training.ranker.corpus import VALIDATION_ARTICLES, read_articles, squad_row

SETS = ("everyday", "forum", "follow-ups", "search", "manuals", "tables", "squad")


class Forgetful(hf_kgd.Assistant):
    """Has no thread, and so nothing for SKT's prior to weigh."""

    def reply(self, line: str, explain: bool = False) -> dict[str, Any]:
        self.reset()
        return super().reply(line, explain)


ARMS: dict[str, Callable[..., hf_kgd.Assistant]] = {
    "whole": hf_kgd.Assistant.from_texts,
    "no-thread": Forgetful.from_texts,
    "no-reader": lambda texts, **models: hf_kgd.Assistant.from_texts(texts, **models | {"reader": None}),
}


def share_outputs() -> None:
    outputs: dict[tuple, Any] = {}

    def remembering(run: Callable[..., Any]) -> Callable[..., Any]:
        def call(network: Any, *arguments: Any) -> Any:
            if (key := (run, repr(arguments))) not in outputs:
                outputs[key] = run(network, *arguments)
            return outputs[key]

        return call

    Encoder.__call__, Reranker.__call__, Reader.spans = map(
        remembering, (Encoder.__call__, Reranker.__call__, Reader.spans)
    )


def rows_of(data: Path, name: str, split: str) -> list[tuple[str, AskingRow]]:
    """SQuAD's articles are one folder, and 300 of their questions one shuffled conversation."""
    if name != "squad":
        return [*read_asking_rows(data / f"asking/{name}-{split}.jsonl.gz")]
    articles = read_articles(data / "qa/squad-dev.json.gz")
    row = squad_row(articles[VALIDATION_ARTICLES:] if split == "test" else articles[:VALIDATION_ARTICLES])
    row.conversations = [[turn for [turn] in random.Random(0).sample(row.conversations, 300)]]
    return [(name, row)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--arms", nargs="+", default=["whole"], choices=ARMS)
    parser.add_argument("--limit", type=int, metavar="N", help="only the first N rows of each set")
    args = parser.parse_args()
    share_outputs()
    models, pooled = load_models(), list[Judgement]()
    for name in args.sets:
        rows = rows_of(args.data, name, args.split)[: args.limit]
        for arm in args.arms:
            predictions = [*predict(rows, partial(ARMS[arm], **models))]
            judgements = [own.judgement for own in predictions]
            lengths = [len(source["text"]) for own in predictions for source in own.reply["sources"][:1]]
            figures = asking_metrics(judgements) | {"source_length": sum(lengths) / max(len(lengths), 1)}
            print(f"{name:<11}{arm:<10}", *(f"{key} {value:.1f} " for key, value in figures.items()), flush=True)
            pooled += judgements * (arm == "whole")
    for own in calibration_bins(pooled):
        print("{:.1f} to {:.1f}: {} turns, confidence {:.1f}, found {:.1f}".format(*own))


if __name__ == "__main__":
    main()
