"""Printing results."""

import io
import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from ..data.atomic import reporting_full_disk

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # JSON can hold a lone surrogate, and UTF-8 cannot.


def escape_unencodable_output() -> None:
    r"""Print `\u4e2d` for a character that the stream's encoding lacks, as that of a pipe on Windows may.

    JSON is unaffected, because `json.dumps` writes ASCII.
    """
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def flush_output() -> None:
    """Write the buffered results now, while a failure can still become one line and an exit status."""
    if sys.stdout is None or sys.stdout.closed:
        return
    with reporting_full_disk(Path("standard output")):
        try:
            sys.stdout.flush()
        except OSError:
            discard_output()
            raise


def discard_output() -> None:
    """After a failed write, which Python would otherwise repeat at exit."""
    with Path(os.devnull).open("wb") as null:
        os.dup2(null.fileno(), sys.stdout.fileno())


def print_metrics(metrics: Mapping[str, float], as_json: bool) -> None:
    if as_json:
        print(json.dumps(metrics))
        return
    width = max(map(len, metrics))
    for name, value in metrics.items():
        print(f"{name:<{width}}  {value if isinstance(value, int) else f'{value:.2f}':>8}")


def one_line(text: str) -> str:
    r"""Users' text on one line, with control characters escaped so that the terminal does not obey them.

    >>> one_line("a\r\n b \x1b[2J")
    'a b \\x1b[2J'
    """
    return _escaped(" ".join(text.split()))


def printable(text: str) -> str:
    r"""Users' text with its line breaks, and with other control characters escaped.

    >>> printable("a\r\n\tb\x1b[2J")
    'a\n    b\\x1b[2J'
    """
    return "\n".join(_escaped(line.expandtabs(4)) for line in text.splitlines())


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda match: match.group().encode("unicode_escape").decode(), text)
