"""Find the exact answer to a question in your documents."""

import argparse
import json
import os
import sys
from typing import Any

from ..errors import InputError
from .device_option import add_device_argument
from .output import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", metavar="QUESTION")
    parser.add_argument("documents", nargs="+", metavar="DOCS", help="documents, or folders of them")
    parser.add_argument("--encoding", help="of text files (default: UTF-8, or what an HTML page declares)")
    parser.add_argument("--model", default="qa", help="a preset, a checkpoint's folder or a Hub id")
    parser.add_argument(
        "--precision", choices=["fp32", "bf16", "int8"], help="int8 runs on a CPU, and needs the onnx extra"
    )
    add_device_argument(parser)
    parser.add_argument("--json", action="store_true", help="print the answer as one JSON object")


def run(args: argparse.Namespace) -> None:
    from ..documents.folders import read_documents

    if not args.question.strip():
        raise InputError('The question is empty. Write it first, in quotes: hf-kgd ask "Who built it?" notes.md')
    documents = read_documents(args.documents, args.encoding)

    from ..assistant.single_question import ask
    from ..models.gnr.precision import set_precision
    from ..models.registry import GNRPipeline
    from ..presets.loading import load

    pipe = load(args.model, device=args.device or ("cpu" if args.precision == "int8" else None))
    if not isinstance(pipe, GNRPipeline):
        raise InputError(f"{args.model} is not a question-answering model. Leave --model out, or name one.")
    try:
        if args.precision:
            set_precision(pipe.model, args.precision)
    except ValueError as error:
        raise InputError(str(error)) from None
    answer = ask(pipe, args.question, documents)
    print(json.dumps(answer) if args.json else _report(answer, sys.stdout.isatty() and not os.environ.get("NO_COLOR")))


def _report(answer: dict[str, Any], colour: bool) -> str:
    text, start = answer["sentence"]["text"], answer["start"] - answer["sentence"]["start"]
    end = start + len(answer["answer"])
    opening, closing = ("\x1b[1;7m", "\x1b[0m") if colour else ("[[", "]]")
    before = one_line(text[:start]) + " " * text[:start][-1:].isspace()
    after = " " * text[end:][:1].isspace() + one_line(text[end:])
    doubt = "The documents may not say. The closest: " * answer["doubtful"]
    place = [f"page {answer['page']}"] if answer["page"] else []
    place += [one_line(" > ".join(answer["headings"]))] if answer["headings"] else []
    return (
        f"{doubt}{one_line(answer['plain'])}\n"
        f"  {before}{opening}{one_line(answer['answer'])}{closing}{after}\n"
        f"  {one_line(answer['path'])} {answer['start']}-{answer['end']}, "
        + ", ".join([*place, f"score {answer['score']:.2f}"])
    )
