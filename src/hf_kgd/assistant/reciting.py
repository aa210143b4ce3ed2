"""Replies that a generator would spoil: a list, a bare yes or no, an order, and an address."""

import re

from ..models.skt.replying import HEDGE
from ..models.skt.words import FUNCTION_WORDS
from .index import Entries
from .layout import MAX_LIST_SENTENCES, asks, is_verdict, lead, list_items
from .reading import Span

LIST_GOES_ON = "The list goes on in the document."
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]*\w|(?:https?://|www\.)\S*[\w/]")


def recite_list(entries: Entries, number: int, items: list[int]) -> str:
    """The sentence that opens a list, and then its items."""
    *others, last = (entries[item].sentence.plain for item in items)
    parts = [text if text.endswith((".", "!", "?", ";", ",", ":")) else f"{text};" for text in others]
    parts.append(f"{last}." if last[-1].isalnum() else last)
    is_cut = len(list_items(entries, number, MAX_LIST_SENTENCES + 1)) > len(items)
    return " ".join([entries[number].sentence.plain, *parts, *[LIST_GOES_ON] * is_cut])


def recite_verdict(entries: Entries, number: int) -> tuple[str, list[int]] | None:
    """A "No." between the document's question, which may be the reverse of the user's, and the reason, if it has one.

    The reason's number comes with it, to be cited.
    """
    if not is_verdict(entries, number):
        return None
    reason = [number + 1] if number + 1 in entries.paragraph(number) and not asks(entries, number + 1) else []
    question = lead(entries, number).replace("?:", "?")
    return " ".join([question, *(entries[own].sentence.plain for own in (number, *reason))]).strip(), reason


def without_odd_lead_in(reply: str, source: str) -> str:
    """Users' notes are full of orders, and any word that carries content may be the verb that opens one.

    >>> without_odd_lead_in("I know that add lime.", "Add lime.")
    'Add lime.'
    >>> without_odd_lead_in("I'm not sure, but I know that add lime.", "Add lime.")
    "I'm not sure. Add lime."
    >>> without_odd_lead_in("I know that it is lime.", "It is lime.")
    'I know that it is lime.'
    """
    first = source.split()[0].lower()
    if first in FUNCTION_WORDS or not reply.partition(" that ")[2].startswith(first):
        return reply
    return "I'm not sure. " * reply.startswith(HEDGE) + source


def with_whole_addresses(span: Span, text: str) -> Span:
    """The reader may stop at any dot of an email or web address."""
    for address in _ADDRESS.finditer(text):
        if address.start() < span.end and span.start < address.end():
            span = span._replace(start=min(span.start, address.start()), end=max(span.end, address.end()))
    return span
