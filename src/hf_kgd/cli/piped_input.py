"""Piped input, which need not be UTF-8: on Windows it is often cp1252 or UTF-16."""

import codecs
import io
import logging
import sys
from collections.abc import Iterator

from ..errors import InputError

logger = logging.getLogger(__name__)

_SOURCE = "standard input"
_UTF16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE  # Windows PowerShell's `>` writes such files.


def piped_lines() -> Iterator[str]:
    """Each line as soon as it arrives, without a byte order mark."""
    for number, line in enumerate(sys.stdin.buffer, 1):
        if number == 1 and line.startswith(_UTF16_MARKS):  # Its line ends are not single bytes.
            yield from io.StringIO(_decoded(line + sys.stdin.buffer.read(), "utf-16", number), newline="\n")
        else:
            yield _decoded(line, piped_encoding(line), number).removeprefix("\ufeff")


def piped_encoding(content: bytes) -> str:
    """UTF-16 after its byte order mark, else UTF-8. What is neither is in the encoding that the system names."""
    if content.startswith(_UTF16_MARKS):
        return "utf-16"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        if (declared := codecs.lookup(sys.stdin.encoding).name) not in ("utf-8", "ascii"):
            logger.warning(f"Read input that is not UTF-8 as {declared}. If that is wrong, set PYTHONIOENCODING.")
            return declared
    return "utf-8"


def _decoded(content: bytes, encoding: str, line: int) -> str:
    from ..data.rows import decode  # Not at the top, which would delay the prompt.

    if encoding == "utf-8":
        return decode(content, _SOURCE, line)
    try:
        return content.decode(encoding)
    except UnicodeError:
        raise InputError(f"{_SOURCE}, line {line}: this is neither UTF-8 nor {encoding} text. Send UTF-8.") from None
