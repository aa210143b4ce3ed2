"""Orders that look random, and are the same after a restart."""

import hashlib
import json
from collections.abc import Iterable


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def shuffled(texts: Iterable[str], *seed: str | int) -> list[str]:
    """The distinct texts, in an order that depends on them and the seed alone, and so tells nothing of their origin.

    >>> shuffled("abcd", "Ann") == shuffled("dcba", "Ann") != shuffled("abcd", "Bob")
    True
    """
    return sorted(set(texts), key=lambda text: digest(*seed, text))
