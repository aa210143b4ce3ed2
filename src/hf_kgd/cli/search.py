"""Find the passages of your documents that are closest to a query."""

import argparse
import json

from ..assistant.limits import check_search
from . import transcript
from .assistant_options import add_index_arguments, check_model_names, check_options, load_assistants


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("documents", nargs="+", metavar="DOCS", help="files or folders")
    parser.add_argument("-k", type=int, default=10, metavar="N", help="how many passages (%(default)s)")
    add_index_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the passages as one JSON list")
    parser.set_defaults(reader="none", kb=None, min_confidence=None, generate=False)


def run(args: argparse.Namespace) -> None:
    check_search(args.query, args.k)
    files = check_options(args)
    check_model_names(args)
    passages = load_assistants(args)(files).search(args.query, args.k)
    print(json.dumps(passages) if args.json else "\n\n".join(map(transcript.passage, passages)))
