"""The flags that the assistant's commands share."""

import argparse
import gc
from typing import Any


def add_index_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="dialogue", help="a preset, a checkpoint's folder or a Hub id")
    parser.add_argument("--device", metavar="D", help="such as cpu, cuda or mps; default: a GPU if there is one")
    parser.add_argument("--encoding", help="of the files that are text, such as cp1252; default: UTF-8")
    parser.add_argument("--no-cache", action="store_true", help="keep no index of the documents on disk")


def add_reply_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kb", metavar="KB", help="a knowledge base from `hf-kgd kb`, to link entities to")
    parser.add_argument("--min-confidence", type=float, metavar="P", help="below it, a reply claims nothing")
    parser.add_argument("--generate", action="store_true", help="have the dialogue model word the replies")


def index_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"model": args.model, "device": args.device, "encoding": args.encoding, "cache": not args.no_cache}


def reply_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"kb": args.kb, "min_confidence": args.min_confidence, "generate": args.generate}


def open_assistant(documents: list[str], **options: Any) -> Any:
    gc.disable()  # The libraries' objects all stay. Searching them for garbage, now and at exit, takes seconds.
    from ..assistant.assistant import Assistant

    gc.freeze()
    gc.enable()
    return Assistant(documents, **options)
