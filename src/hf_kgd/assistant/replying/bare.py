"""A reply that cites nothing. Importing this needs no torch."""

from typing import Any

Reply = dict[str, Any]


def bare_reply(status: str, response: str, explain: bool = False) -> Reply:
    reply: Reply = {"status": status, "confidence": 0.0, "response": response, "sources": [], "answer": None}
    return reply | {"passages": [], "entities": []} | ({"candidates": []} if explain else {})
