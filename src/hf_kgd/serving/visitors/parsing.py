"""An upload's bytes as a document.

All but short texts are parsed in a process of their own, which runs this module. There a parser holds neither
the GIL nor PDFium, can be stopped, and gives its memory back. If it crashes, the server goes on.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from ...documents.formats.decoding import EncodingError, decode_text
from ...documents.reading import MARKDOWN_SUFFIXES, Document, parse_document
from ...errors import InputError
from ..errors import LimitError
from . import limits

_SHORT_TEXT = 100_000  # bytes, which take less time to parse than a process takes to start
_ERRORS = {kind.__name__: kind for kind in (InputError, EncodingError, LimitError)}


async def parse_upload(name: str, content: bytes, encoding: str | None) -> Document:
    if len(content) <= _SHORT_TEXT and _is_text(name):
        return await asyncio.to_thread(_parse, name, content, encoding)
    # Without -P, a file in the current folder could stand in for a module.
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=PIPE, stdout=PIPE, stderr=PIPE
    )
    try:
        async with asyncio.timeout(limits.PARSING_SECONDS):
            output, messages = await process.communicate(f"{json.dumps([name, encoding])}\n".encode() + content)
    except TimeoutError:
        raise LimitError(
            f"{name} was not read within the limit of {limits.PARSING_SECONDS / 60:g} minutes. "
            "Split it, or name it to hf-kgd serve."
        ) from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        *_, cause = f"status {process.returncode}", *messages.decode(errors="replace").strip().splitlines()
        raise InputError(f"{name} cannot be read, as its parser failed ({cause}). Save it again, or in another format.")
    return await asyncio.to_thread(_from_json, output)


def _parse(name: str, content: bytes, encoding: str | None) -> Document:
    if _is_text(name):  # Its length is known before the slow part.
        limits.check_totals(name, characters=len(decode_text(content, name, encoding)))
    document = parse_document(name, content, encoding)
    limits.check_totals(name, characters=len(document.text))
    return document


def _is_text(name: str) -> bool:
    return Path(name).suffix.lower() in ("", ".txt", *MARKDOWN_SUFFIXES)


def _from_json(output: bytes) -> Document:
    from pydantic import TypeAdapter  # The other process does without it.

    result = json.loads(output)
    if "error" in result:
        raise _ERRORS.get(result["error"], InputError)(result["message"])
    return TypeAdapter(Document).validate_python(result)


def _main() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # Replies go first.
    name, encoding = json.loads(sys.stdin.buffer.readline())
    result: dict[str, Any]
    try:
        with redirect_stdout(sys.stderr):
            result = vars(_parse(name, sys.stdin.buffer.read(), encoding))
    except InputError as error:
        result = {"error": type(error).__name__, "message": str(error)}
    sys.stdout.write(json.dumps(result))


if __name__ == "__main__":
    _main()
