"""The flags that the assistant's commands share: their checks, which are quick, and their models, which are slow."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ..assistant.background import long_lived_objects
from ..assistant.limits import check_threshold
from ..presets.manifests import check_model_name
from .messages import delay_progress_bars

if TYPE_CHECKING:
    from ..assistant.assistant import Assistant
    from ..assistant.indexing.sources import Files

from .device_option import add_device_argument


def add_index_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="dialogue", help="a preset, a checkpoint's folder or a Hub id")
    parser.add_argument(
        "--multilingual",
        action=argparse.BooleanOptionalAction,
        help="use multilingual models for what is not English; default: download them when a document needs them",
    )
    add_device_argument(parser)
    parser.add_argument("--encoding", help="of the files that are text, such as cp1252; default: UTF-8")
    parser.add_argument("--no-cache", action="store_true", help="keep no index of the documents on disk")


def add_reply_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reader", default="qa", help="as --model, for the model that finds exact answers; or none")
    parser.add_argument("--kb", metavar="KB", help="a knowledge base from `hf-kgd kb`, to link entities to")
    parser.add_argument("--min-confidence", type=float, metavar="P", help="below it, a reply claims nothing")
    parser.add_argument("--generate", action="store_true", help="have the dialogue model word the replies")


def add_conversation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("documents", nargs="*", metavar="DOCS", help="files or folders; default: a sample")
    add_index_arguments(parser)
    add_reply_arguments(parser)


def index_options(args: argparse.Namespace) -> dict[str, Any]:
    models = {"model": args.model, "multilingual": args.multilingual, "device": args.device}
    return models | {"encoding": args.encoding, "cache": not args.no_cache}


def reply_options(args: argparse.Namespace) -> dict[str, Any]:
    return {"kb": args.kb, "min_confidence": args.min_confidence, "generate": args.generate}


def check_options(args: argparse.Namespace) -> "Files":
    """Refuse bad paths and flags, without torch. An assistant takes the result in place of the paths."""
    from ..assistant.files import open_files
    from ..models.deeptype.knowledge_base import KnowledgeBase

    check_threshold(args.min_confidence)
    files = open_files(args.documents, args.encoding, not args.no_cache)
    if args.kb is not None:
        KnowledgeBase(args.kb)
    return files


def check_model_names(args: argparse.Namespace) -> None:
    check_model_name(args.model)
    if args.reader != "none":
        check_model_name(args.reader)


def load_assistants(args: argparse.Namespace) -> Callable[..., "Assistant"]:
    """`Assistant` with the flags applied and the models loaded. This takes seconds, and suits `in_background`."""
    # A turn gives up the GIL in each of its tensor operations. While another thread imports or reads an upload, it
    # would by default wait 5 ms each time to get it back.
    sys.setswitchinterval(1e-4)
    with long_lived_objects():
        delay_progress_bars()

        from ..assistant.assistant import Assistant
        from ..assistant.loading import load_models

        reader = None if args.reader == "none" else args.reader
        models = load_models(args.model, args.kb, args.device, reader=reader, generate=args.generate)
    return partial(Assistant, **index_options(args) | reply_options(args) | models)
