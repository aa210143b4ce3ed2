"""Score a model, or the assistant, on a data file."""

import argparse
import json
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ..data.atomic import atomic_path
from ..errors import InputError
from .device_option import add_device_argument
from .output import print_metrics

Scores = tuple[dict[str, float], list[dict[str, Any]]]  # the metrics, and a record of each prediction

_ONLY_LINKERS_DECLINE = "--no-decline applies only to a linker. Leave it out, or name one."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="assistant, a preset, a checkpoint's folder or a Hub id")
    parser.add_argument("data", metavar="DATA", help="a file of rows, a datasets folder or a Hub id")
    add_device_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the metrics as one JSON object")
    parser.add_argument("--limit", type=int, metavar="N", help="score only the first N rows")
    parser.add_argument("--predictions", type=Path, metavar="FILE", help="write each prediction, as JSON Lines")
    parser.add_argument("--min-confidence", type=float, metavar="P", help="the assistant's threshold")
    parser.add_argument("--no-decline", action="store_true", help="make a linker always pick a candidate")


def run(args: argparse.Namespace) -> None:
    if args.limit is not None and args.limit < 1:
        raise InputError("--limit must be 1 or more.")
    if args.predictions and (args.predictions.is_dir() or args.predictions.resolve() == Path(args.data).resolve()):
        raise InputError(f"{args.predictions} is a folder or the data itself. Give --predictions a file of its own.")
    if args.min_confidence is not None and args.model != "assistant":
        raise InputError(
            "--min-confidence applies only to the assistant. Leave it out, or run: hf-kgd evaluate assistant ROWS"
        )
    if args.no_decline and args.model == "assistant":
        raise InputError(_ONLY_LINKERS_DECLINE)

    metrics, predictions = _score_assistant(args) if args.model == "assistant" else _score_model(args)
    print_metrics(metrics, args.json)
    if args.predictions:
        with atomic_path(args.predictions) as file:
            file.write_text("".join(json.dumps(prediction) + "\n" for prediction in predictions), encoding="utf-8")


def _score_model(args: argparse.Namespace) -> Scores:
    from ..presets.loading import load
    from ..training.tasks import TASKS

    pipe = load(args.model, device=args.device)
    if args.no_decline:
        if pipe.model.config.model_type != "deeptype":
            raise InputError(_ONLY_LINKERS_DECLINE)
        pipe.declines = False
    return TASKS[pipe.model.config.model_type].evaluate(pipe, args.data, args.limit)


def _score_assistant(args: argparse.Namespace) -> Scores:
    from ..assistant.limits import check_threshold
    from ..data.asking import read_asking_rows

    check_threshold(args.min_confidence)
    rows = [*islice(read_asking_rows(args.data), args.limit)]

    from ..assistant.assistant import Assistant
    from ..assistant.evaluation import predict
    from ..assistant.loading import load_models
    from ..metrics.asking import asking_metrics

    models = load_models(device=args.device)
    predictions = [*predict(rows, partial(Assistant.from_texts, **models, min_confidence=args.min_confidence))]
    return asking_metrics([turn.judgement for turn in predictions]), [turn.as_record() for turn in predictions]
