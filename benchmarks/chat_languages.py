"""The assistant's measures in other languages than English, and across languages.

Each question is asked twice: of its whole folder, and of a folder that lacks its paragraph, which should decline it.
"""

import argparse
import random
from functools import partial
from itertools import islice
from pathlib import Path

import hf_kgd
from hf_kgd.assistant.evaluation import predict
from hf_kgd.assistant.loading import load_models
from hf_kgd.data.asking import AskingRow, read_asking_rows
from hf_kgd.metrics.asking import Judgement, asking_metrics, calibration_bins
from hf_kgd.training.ranker.corpus import VALIDATION_ARTICLES, sampled
from hf_kgd.training.ranker.multilingual_corpus import FOLDS, without_paragraphs, xquad_row

XQUAD = {  # the questions' language, and the documents'
    "xquad-de": ("de", "de"),
    "xquad-zh": ("zh", "zh"),
    "en-on-de": ("en", "de"),
    "de-on-en": ("de", "en"),
}
SETS = ("languages", *XQUAD)


def rows_of(data: Path, name: str, split: str, articles: int, questions: int) -> list[AskingRow]:
    if name not in XQUAD:
        return [row for _, row in read_asking_rows(data / f"asking/{name}-{split}.jsonl.gz")]
    reporting = slice(VALIDATION_ARTICLES, VALIDATION_ARTICLES + articles)
    row = xquad_row(data, *XQUAD[name], reporting if split == "test" else slice(VALIDATION_ARTICLES))
    return [sampled(row, questions, random.Random(0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument("--articles", type=int, default=40, metavar="N", help="of XQuAD's 40 reporting articles")
    parser.add_argument("--questions", type=int, default=300, metavar="N", help="sampled from those articles")
    parser.add_argument("--folds", type=int, default=FOLDS, metavar="N", help="fifths of the paragraphs to take out")
    args = parser.parse_args()
    open_assistant, pooled = partial(hf_kgd.Assistant.from_texts, **load_models(), multilingual=True), list[Judgement]()
    for name in args.sets:
        rows = rows_of(args.data, name, args.split, args.articles, args.questions)
        rows += [lacking for row in rows for lacking in islice(without_paragraphs(row), args.folds)]
        predictions = [*predict([(name, row) for row in rows], open_assistant)]
        judgements = [own.judgement for own in predictions]
        lengths = [len(source["text"]) for own in predictions for source in own.reply["sources"][:1]]
        figures = asking_metrics(judgements) | {"source_length": sum(lengths) / max(len(lengths), 1)}
        print(f"{name:<11}", *(f"{key} {value:.1f} " for key, value in figures.items()), flush=True)
        pooled += judgements
    for own in calibration_bins(pooled):
        print("{:.1f} to {:.1f}: {} turns, confidence {:.1f}, found {:.1f}".format(*own))


if __name__ == "__main__":
    main()
