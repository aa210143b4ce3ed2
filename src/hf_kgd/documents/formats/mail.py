"""A saved mail, under its subject and its date."""

import email
import email.policy
from collections.abc import Iterator
from typing import Any

from w3lib.encoding import resolve_encoding

from ...errors import InputError
from .blocks import Part, Unread, one_line
from .decoding import decode_text
from .html import html_page
from .mail_quotes import QUOTED, attributed, html_body, text_body

MAX_NESTING = 100

_LONGEST_HEADER = 50_000  # The parser's time grows faster than a header.


def mail_parts(content: bytes, encoding: str | None) -> Iterator[Part | Unread]:
    policy = email.policy.default.clone(header_factory=_header)
    message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy)
    if not any(name in message for name in ("from", "subject", "date", "content-type")):
        raise InputError("it is damaged, or is not a mail: it has no sender, subject or date. Save it again as .eml.")
    attachments: list[str] = []
    yield from _message(message, encoding, attachments, 0)
    if attachments:
        yield Unread(f"attachments are not read: {', '.join(attachments)}. Save them beside it.")


def _header(name: str, value: str) -> Any:
    if len(value) > _LONGEST_HEADER:
        raise InputError(f"its {name} has more than {_LONGEST_HEADER:,} characters, which is the limit. Shorten it.")
    # Addresses are only quoted, so they need not be well formed.
    kind = name if name.lower().startswith(("content-", "date")) else "text"
    try:
        return email.policy.default.header_factory(kind, value)
    except RecursionError:
        raise
    except Exception:  # The parser fails in its own ways on what it does not expect.
        raise InputError(f"it is damaged: its {name} cannot be read. Save it again.") from None


def _message(message: Any, encoding: str | None, attachments: list[str], depth: int) -> Iterator[Part]:
    yield Part(one_line(message["subject"] or ""), "heading", QUOTED.level - 1)
    date = message["date"] and message["date"].datetime
    day = f"{date.day} {date:%B %Y}" if date else ""
    yield (own := QUOTED._replace(text=day))
    for name in ("From", "To", "Cc"):
        if message[name]:
            yield Part(f"{name}: {one_line(message[name])}", "row")
    if date:
        yield Part(f"Date: {day}, {date:%H:%M %z}".rstrip(), "row")
    yield from attributed(_body(message, encoding, attachments, depth), own)


def _body(part: Any, encoding: str | None, attachments: list[str], depth: int) -> Iterator[Part]:
    if depth > MAX_NESTING:
        raise InputError(f"its parts are nested more than {MAX_NESTING} deep, which is the limit. Save it as text.")
    kind = part.get_content_type()
    if kind == "message/rfc822" and part.is_multipart():
        yield from _message(part.get_payload(0), encoding, attachments, depth + 1)
    elif kind == "multipart/alternative" and part.is_multipart():
        # HTML shows what is struck out, and keeps tables.
        if (best := part.get_body(("related", "html", "plain"))) is not None:
            yield from _body(best, encoding, attachments, depth + 1)
    elif part.is_multipart():
        for inner in part.get_payload():
            yield from _body(inner, encoding, attachments, depth + 1)
    elif kind.startswith("multipart/"):
        raise InputError("it is damaged: the parts that its header names are missing. Save it again.")
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        declared = part.get_content_charset()
        named = resolve_encoding(declared) if declared and declared != "us-ascii" else None
        text = decode_text(part.get_payload(decode=True), "its text", named or encoding)
        if kind == "text/plain":
            yield from text_body(text)
        elif (page := html_page(text)) is not None:
            yield from html_body(page)
    elif part.is_attachment() or part.get_content_maintype() != "image":
        attachments.append(one_line(part.get_filename() or kind))
