"""Bytes as text, in an encoding that the user or the file has named. It is never guessed."""

from pathlib import Path

from ...errors import InputError


class EncodingError(InputError):
    """The bytes may be text in another encoding."""


def decode_text(content: bytes, source: str | Path, encoding: str | None) -> str:
    """Line ends and a byte order mark stay as they are."""
    binary = f"{source} holds NUL bytes, as binary and UTF-16 files do. If it is text, try --encoding utf-16."
    check_encoding(encoding := encoding or "utf-8")
    try:
        text = content.decode(encoding)
        text.encode()  # UTF-7 can hold half a character, which no tokenizer takes.
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        mend = f"Save it as {encoding.upper()}, or name its encoding, as in --encoding cp1252."
        other = f"{source}, line {line}: this is not {encoding.upper()} text. {mend}"
        raise EncodingError(binary if b"\0" in content else other) from None
    if "\0" in text:
        raise EncodingError(binary)
    return text


def decode_page(content: bytes, source: str | Path, encoding: str | None) -> str:
    from w3lib.encoding import html_body_declared_encoding, read_bom

    return decode_text(content, source, encoding or read_bom(content)[0] or html_body_declared_encoding(content))


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, UnicodeError):
        raise InputError(f"{encoding} is not an encoding. Name one such as cp1252, utf-16 or shift_jis.") from None
