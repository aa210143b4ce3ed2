"""The `hf-kgd` command. Each subcommand imports its heavy libraries only when it runs."""

import argparse
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..assistant.background import is_loading
from ..errors import InputError
from . import ask, chat, data, evaluate, export, kb, link, mcp, ratings, reproduce, search, serve, train, types
from .messages import delay_progress_bars, set_up_messages
from .output import discard_output, escape_unencodable_output, flush_output

_COMMANDS = (chat, search, serve, mcp, ask, link, train, evaluate, reproduce, ratings, export, data, kb, types)
_QUICK_TO_START = (chat.run, search.run, serve.run, mcp.run)  # They import transformers only with their models.


def main(argv: Sequence[str] | None = None) -> int:
    escape_unencodable_output()
    status = _run(argv)
    if argv is None and is_loading():  # Python cannot end while a thread is inside torch, and nobody needs the result.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    return status


def _run(argv: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(
        prog="hf-kgd", description="Answers that are grounded in text and show their source."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in _COMMANDS:
        name = command.__name__.rpartition(".")[2]
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    args, flags = parser.parse_known_args(argv)
    if flags and "flags" not in args:
        parser.error(f"unrecognized arguments: {' '.join(flags)}")
    args.flags = flags
    set_up_messages()
    try:
        if args.run not in _QUICK_TO_START:
            delay_progress_bars()
        try:
            args.run(args)
        finally:
            flush_output()
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        discard_output()
    except (InputError, OSError) as error:
        print(f"hf-kgd: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    return 0
