"""Talk about your documents on a web page, or through a JSON API, that only this computer can open."""

import argparse
from functools import partial

from .assistant_options import add_conversation_arguments, check_model_names, check_options, load_assistants


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=7860, help="default: 7860; 0 takes any free port")
    add_conversation_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..serving import check_web_extra

    files = check_options(args)
    check_web_extra()

    from ..serving.api.app import serve
    from ..serving.server import listen
    from ..serving.visitors.host import Host

    with listen(args.port) as listener:
        check_model_names(args)
        serve(Host(partial(load_assistants, args), files), listener)
