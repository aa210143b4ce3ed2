"""Search for a type system, or score one."""

import argparse
import math
import sys
from pathlib import Path

from ..data.atomic import atomic_path
from ..errors import InputError
from ..knowledge.objective import PENALTY
from .output import print_metrics

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    search = actions.add_parser("search", help=_search.__doc__, description=_search.__doc__, allow_abbrev=False)
    score = actions.add_parser("score", help=_score.__doc__, description=_score.__doc__, allow_abbrev=False)
    for action, function in ((search, _search), (score, _score)):
        action.set_defaults(action=function)
        action.add_argument("kb", metavar="KB", type=Path, help="a knowledge base")
        action.add_argument("data", metavar="DATA", help="linked text: a file of rows, a datasets folder or a Hub id")
        action.add_argument(
            "--mentions", type=int, default=50_000, metavar="N", help="use the first N ambiguous ones (%(default)s)"
        )
        action.add_argument("--penalty", type=float, default=PENALTY, help="cost of each axis in J (%(default).5f)")
        action.add_argument("--seed", type=int, default=0, help="seeds every random choice (%(default)s)")
        action.add_argument("--json", action="store_true", help="print the metrics as one JSON object")
    search.add_argument("--method", choices=("greedy", "beam", "cem", "ga"), default="greedy", help="(%(default)s)")
    search.add_argument("--output", type=Path, metavar="YAML", help="where the system goes (types-METHOD.yaml)")
    search.add_argument("--plot", type=Path, metavar="FILE", help="a .png, .svg or .pdf (a .png beside the system)")
    score.add_argument("system", metavar="SYSTEM", help="a YAML file, or human for the shipped system")


def run(args: argparse.Namespace) -> None:
    if not 1 <= args.mentions <= sys.maxsize or args.seed < 0 or not 0 <= args.penalty < math.inf:
        raise InputError("--mentions must be 1 or more, and --seed and --penalty 0 or more.")
    args.action(args)


def _search(args: argparse.Namespace) -> None:
    """Find yes/no axes that tell the candidates apart and can be learned from context."""
    from ..knowledge.designing import read_mentions, search_type_system
    from ..knowledge.files import check_outputs
    from ..knowledge.plot import plot_accuracy
    from ..knowledge.type_files import format_type_system
    from ..models.deeptype.knowledge_base import KnowledgeBase

    output = args.output or Path(f"types-{args.method}.yaml")
    plot = args.plot or output.parent / f"{output.stem}.png"
    if plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"{plot} names no format of plot. End it with {', '.join(_PLOT_SUFFIXES)}.")
    check_outputs([output, plot], [args.kb, Path(args.data)])
    with KnowledgeBase(args.kb) as knowledge_base, atomic_path(output) as system_file, atomic_path(plot) as plot_file:
        mentions = read_mentions(args.data, knowledge_base, args.mentions)
        found = search_type_system(mentions, args.method, args.seed, args.penalty)
        if not found.types:
            raise InputError(
                f"The search found no axis worth its penalty: the prior alone gets {found.metrics['prior']:.1f}% of "
                f"{args.data}. Use text with more mentions of rarer meanings, finer types, or a lower --penalty."
            )
        titles = knowledge_base.titles(root for root, _ in found.types)
        comment = (
            "Found by `hf-kgd types search --method {} --seed {} --penalty {:g}` on {mentions:,} mentions.\n"
            "Prior {prior:.2f}, oracle {oracle:.2f}, learnability {learnability:.2f}, J {j:.2f}. The most useful axis "
            "comes first."
        ).format(args.method, args.seed, args.penalty, **found.metrics)
        system_file.write_text(format_type_system(found.types, titles, comment), encoding="utf-8")
        plot_accuracy(found.accuracies, f"Axes of the {args.method} search, the most useful first", plot_file)
    print(f"Wrote {output} and {plot}.", file=sys.stderr)
    print_metrics(found.metrics, args.json)


def _score(args: argparse.Namespace) -> None:
    """Print a type system's oracle accuracy, learnability and J."""
    from ..knowledge.designing import read_mentions, score_type_system
    from ..knowledge.type_files import load_type_system
    from ..models.deeptype.knowledge_base import KnowledgeBase
    from ..models.deeptype.type_system import TypeSystem

    with KnowledgeBase(args.kb) as knowledge_base:
        system = TypeSystem(load_type_system(args.system, knowledge_base))
        mentions = read_mentions(args.data, knowledge_base, args.mentions)
    print_metrics(score_type_system(mentions, system, args.seed, args.penalty), args.json)
