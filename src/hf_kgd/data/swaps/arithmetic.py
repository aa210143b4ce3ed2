"""Numbers that follow from others in the text, so that none of them can change alone."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

_ROUNDING = 0.005  # the relative error of a sum or a ratio that was rounded
_MAX_TERMS = 12
_MAX_NUMBERS = 60  # Among more, any number is near some sum or ratio.


def is_derived(value: float, amounts: Sequence[float], percentages: Sequence[float]) -> bool:
    """Whether `value` is a term or the result of a sum, a share or a ratio. Both lists are in the text's order.

    >>> is_derived(30, [30, 7, 45, 75], []), is_derived(7, [30, 7, 45, 75], [])
    (True, False)
    >>> is_derived(200, [200, 50], [25]), is_derived(15.1, [], [15.1, 65, 19.9]), is_derived(53, [], [53, 30])
    (True, True, False)
    """
    if len(amounts) + len(percentages) > _MAX_NUMBERS:
        return True
    wholes, shares = sorted(set(amounts)), sorted({*percentages, 100})
    if _in_sum(value, amounts, wholes) or _in_sum(value, percentages, shares):
        return True
    for at, large in enumerate(wholes):
        for small in filter(None, wholes[:at]):
            results = [
                _find(large - small, wholes, (small, large)),
                _find(large / small, wholes, (small, large)),
                _find(100 * small / large, shares, (100,), slack=0.5),
                _find(100 * (large - small) / small, shares, (100,), slack=0.5),
                _find(100 * (large - small) / large, shares, (100,), slack=0.5),
            ]
            if any(result is not None and value in (small, large, result) for result in results):
                return True
    return False


def _in_sum(value: float, terms: Sequence[float], totals: Sequence[float]) -> bool:
    """Whether consecutive terms add up to one of the totals, and `value` is one of them or that total."""
    for first in range(len(terms)):
        run = terms[first : first + _MAX_TERMS]
        for size, total in enumerate(accumulate(run), 1):
            found = _find(total, totals, run[:size], slack=1 if abs(total - 100) <= 1 else 0) if size > 1 else None
            if found is not None and value in (found, *run[:size]):
                return True
    return False


def _find(target: float, numbers: Sequence[float], excluded: Sequence[float], slack: float = 0) -> float | None:
    """One of the sorted numbers that equals the target but for rounding."""
    at, error = bisect_left(numbers, target), max(slack, target * _ROUNDING)
    near = numbers[max(0, at - 1) : at + 1]
    return next((number for number in near if abs(number - target) <= error and number not in excluded), None)
