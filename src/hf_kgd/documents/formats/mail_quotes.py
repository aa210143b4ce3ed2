"""The earlier mail that a reply quotes. It stands under a heading of its own, in place of the reply's date."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from .blocks import Part
from .html import page_parts
from .plain import text_parts

QUOTED = Part("Quoted from an earlier mail", "heading", -1)

_RESUMED = QUOTED._replace(text="The sender's own words")
_QUOTED_LINE = re.compile(r">(?!=?\d)")
_CITATION = "blockquote[@type='cite' or contains(@class, 'quote')]"
_QUOTATIONS = f"//{_CITATION}[not(ancestor::{_CITATION})]"
# Outlook marks nothing. It repeats the earlier mail's header, and all that follows is that mail.
_HEADER = re.compile(r"^[>*\s]{0,9}From:.+\n(?:\*?(?:To|Cc|Subject):.*\n){0,3}\*?(?:Sent|Date):", re.MULTILINE)


def text_body(text: str) -> Iterator[Part]:
    text = "\n".join(text.splitlines())
    cut = header.start() if (header := _HEADER.search(text)) else len(text)
    for is_quoted, lines in groupby(text[:cut].split("\n"), lambda line: bool(_QUOTED_LINE.match(line))):
        yield QUOTED if is_quoted else _RESUMED
        yield from text_parts("\n".join(lines))
    yield from (QUOTED, *text_parts(text[cut:]), _RESUMED)


def html_body(page: Any) -> Iterator[Part]:
    for quotation in page.xpath(_QUOTATIONS):
        before, after = page.makeelement("h6"), page.makeelement("h6")  # A table around a heading is read as layout.
        before.text, after.text, after.tail, quotation.tail = QUOTED.text, _RESUMED.text, quotation.tail, None
        quotation.addprevious(before)
        quotation.addnext(after)
    is_earlier = False
    for part in page_parts(page):
        if part.text in (QUOTED.text, _RESUMED.text):
            yield QUOTED if is_earlier or part.text == QUOTED.text else _RESUMED
            continue
        if _HEADER.match(part.text):
            is_earlier = True
            yield QUOTED
        yield part
    yield _RESUMED


def attributed(parts: Iterable[Part], date: Part) -> Iterator[Part]:
    """A heading wherever the author changes and text follows. The sender's words go on under the mail's `date`."""
    shown = due = _RESUMED
    for part in parts:
        if part is QUOTED or part is _RESUMED:
            due = part
        elif part.text:
            if due is not shown:
                # A copy, which a mail that encloses this one does not take for its own.
                yield date if due is _RESUMED and date.text else Part(*due)
            shown = due
            yield part
