"""Collect people's ratings of dialogue models, or report their raw and calibrated means."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from .output import one_line

if TYPE_CHECKING:
    from ..experiments.ratings.summary import AspectSummary
    from ..serving.ratings.chats import ChatStudy
    from ..serving.ratings.log import RatingLog
    from ..serving.ratings.replies import ReplyStudy

_PAPERS_ITEMS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    collect, report = (
        actions.add_parser(name, help=function.__doc__, description=function.__doc__, allow_abbrev=False)
        for name, function in (("collect", _collect), ("report", _report))
    )
    collect.set_defaults(action=_collect)
    collect.add_argument("rows", metavar="ROWS", help="dialogue rows, for the contexts or the topics")
    mode = collect.add_mutually_exclusive_group(required=True)
    mode.add_argument(
        "--predictions",
        nargs="+",
        action="extend",
        metavar="[NAME=]FILE",
        help="rate replies, from evaluate --predictions",
    )
    mode.add_argument("--models", nargs="+", action="extend", metavar="[NAME=]MODEL", help="rate chats with these")
    collect.add_argument("--human", action="store_true", help="also rate the rows' own replies")
    collect.add_argument("--items", type=int, metavar="N", help=f"how many turns to sample ({_PAPERS_ITEMS})")
    collect.add_argument("--device", metavar="D", help="such as cpu, cuda or mps; default: a GPU if there is one")
    collect.add_argument("--output", type=Path, default="ratings.csv", metavar="CSV", help="added to (%(default)s)")
    collect.add_argument("--port", type=int, default=7861, help="default: %(default)s; 0 takes any free port")

    report.set_defaults(action=_report)
    report.add_argument("ratings", type=Path, metavar="RATINGS.csv", help="system, rater, score and optionally aspect")
    report.add_argument("--scale", nargs=2, type=float, metavar=("LOW", "HIGH"), help="default: the file's, or 1 4")
    report.add_argument("--plot", type=Path, metavar="FILE", help="a PNG, SVG or PDF; default: RATINGS-plot.png")
    report.add_argument("--json", action="store_true", help="print a JSON list, and plot only with --plot")


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _collect(args: argparse.Namespace) -> None:
    """Serve a local page on which people rate replies, or chats with models, without knowing whose they are."""
    from ..serving import check_web_extra

    if args.models and (args.human or args.items is not None):
        raise InputError("--human and --items are for rating replies. Leave them out, or give --predictions.")
    if args.predictions and args.device:
        raise InputError("No model runs for --predictions. Leave --device out, or give --models.")
    if args.items is not None and args.items < 1:
        raise InputError("--items must be 1 or more.")
    check_web_extra()

    from ..serving.ratings.app import create_app
    from ..serving.ratings.log import open_log
    from ..serving.server import Server, listen

    with listen(args.port) as listener, open_log(args.output) as log:
        study = _chat_study(args, log) if args.models else _reply_study(args, log)
        print(f"Ratings go to {args.output}, which has {len(log.ratings):,} so far.", file=sys.stderr)
        Server(create_app(study)).serve_on(listener)


def _reply_study(args: argparse.Namespace, log: "RatingLog") -> "ReplyStudy":
    from ..serving.ratings.items import HUMAN, sample_items
    from ..serving.ratings.replies import ReplyStudy

    files = _named(args.predictions, is_file=True)
    if args.human and HUMAN in files:
        raise InputError(f"--human adds a system called {HUMAN}. Give the file another name, as NAME={files[HUMAN]}.")
    return ReplyStudy(sample_items(args.rows, files, args.items or _PAPERS_ITEMS, args.human), log)


def _chat_study(args: argparse.Namespace, log: "RatingLog") -> "ChatStudy":
    from ..assistant.loading import load_as
    from ..models.registry import SKTPipeline
    from ..serving.ratings.chats import ChatStudy
    from ..serving.ratings.topics import Topics

    models, topics = _named(args.models, is_file=False), Topics(args.rows)
    return ChatStudy({name: load_as(SKTPipeline, model, args.device) for name, model in models.items()}, topics, log)


def _named(arguments: list[str], is_file: bool) -> dict[str, str]:
    """The sources of `[NAME=]SOURCE` by name. That is the source itself by default, or a file's stem."""
    from ..serving.ratings.log import tidy_name

    sources: dict[str, str] = {}
    for argument in arguments:
        name, _, source = argument.partition("=")
        if not source or Path(argument).exists():
            name, source = Path(argument.removesuffix(".gz")).stem if is_file else argument, argument
        if (name := tidy_name(name)) in sources:
            raise InputError(f"Two systems are called {name}. Give one another name, as in NAME={source}.")
        sources[name] = source
    return sources


def _report(args: argparse.Namespace) -> None:
    """Give each system's mean rating, raw and with the raters' biases taken out, as a table and a plot."""
    from ..experiments.ratings.reading import Scale, read_ratings
    from ..experiments.ratings.summary import as_records, summarize

    summaries = summarize(read_ratings(args.ratings, args.scale and Scale(*args.scale)))
    shown = [*map(_printable, summaries)]
    if args.plot:
        _plot(shown, args.plot)
    print(json.dumps(as_records(summaries)) if args.json else "\n\n".join(map(_table, shown)))
    if not args.plot and not args.json and (file := args.ratings.resolve()).is_file():
        try:
            _plot(shown, file.with_name(f"{file.stem}-plot.png"))
        except (InputError, OSError) as error:  # The table is of use without it, as when the folder is read-only.
            print(f"hf-kgd: No plot was written; --plot names another file. {error}", file=sys.stderr)


def _plot(summaries: list["AspectSummary"], path: Path) -> None:
    from ..experiments.ratings.plot import plot_ratings

    plot_ratings(summaries, path)
    print(f"Wrote {path}.", file=sys.stderr)


def _printable(summary: "AspectSummary") -> "AspectSummary":
    systems = [own._replace(system=one_line(own.system)) for own in summary.systems]
    return summary._replace(aspect=summary.aspect and one_line(summary.aspect), systems=systems)


def _table(summary: "AspectSummary") -> str:
    lines = [["system", "ratings", "raw", "error", "SD", "calibrated", "posterior SD"]]
    for own in summary.systems:
        figures = own.raw, own.raw_error, own.raw_sd, own.calibrated, own.calibrated_sd
        lines.append(
            [own.system, str(own.ratings), *("-" if figure is None else f"{figure:.2f}" for figure in figures)]
        )
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    rows = ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in lines]
    raters = f"{summary.raters:,} rater{'s' * (summary.raters > 1)}"
    return "\n".join([f"{summary.aspect or 'score'}, from {summary.scale}, by {raters}", *rows])
