"""The limits of what an assistant is asked. A command checks them before it waits for the models."""

from ..errors import InputError

MAX_LINE_LENGTH = 10_000
MAX_RESULTS = 100


def check_search(query: str, k: int) -> None:
    if not any(map(str.isalnum, query)):
        raise InputError("The query is empty. Say what to look for.")
    if len(query) > MAX_LINE_LENGTH:
        raise InputError(too_long(query))
    if not 1 <= k <= MAX_RESULTS:
        raise InputError(f"A search gives from 1 to {MAX_RESULTS} passages, not {k}. Choose another k.")


def check_threshold(min_confidence: float | None) -> None:
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise InputError(f"The least confidence is a probability, and {min_confidence} is not. Give one from 0 to 1.")


def too_long(line: str) -> str:
    return f"That line has {len(line):,} characters, and my limit is {MAX_LINE_LENGTH:,}. Please shorten it."
