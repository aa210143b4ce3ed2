"""The `hf-kgd` command. Each subcommand imports its heavy libraries only when it runs."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import InputError
from . import ask, chat, data, evaluate, export, kb, link, reproduce, search, serve, train, types

_COMMANDS = (chat, search, serve, ask, link, train, evaluate, reproduce, export, data, kb, types)


def main(argv: Sequence[str] | None = None) -> int:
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
    _set_up_messages()
    try:
        args.run(args)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"hf-kgd: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    return 0


def _set_up_messages() -> None:
    """Our own progress goes to standard error. The libraries' notes on loading weights would bury it."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    for name in ("hf_kgd", "transformers.hf_kgd"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.StreamHandler(sys.stderr)], False
        logger.setLevel(logging.INFO)

    from transformers.utils.logging import set_tqdm_hook

    set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "delay": 3, "leave": False}))
