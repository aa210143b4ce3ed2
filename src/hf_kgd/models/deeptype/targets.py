"""What the three losses learn from: the golds' labels, their places among the candidates, and where links are."""

from collections.abc import Sequence

import regex
import torch
from torch import Tensor

from .passages import Passage
from .windows import Window

OUTSIDE, BEGINS, GOES_ON = range(3)
NO_LABEL = -100

_CAPITALISED = regex.compile(r"(?<=[^\s.!?]\s*)\b\p{Lu}\w+")


def by_row(values: Tensor, mention_mask: Tensor) -> Tensor:
    """`(mentions, n)` to `(rows, most mentions, n)`. Trainer gathers and truncates what it evaluates row by row.

    >>> by_row(torch.tensor([[1], [2], [3]]), torch.tensor([[True, False], [True, True]])).tolist()
    [[[1], [-100]], [[2], [3]]]
    """
    return values.new_full((*mention_mask.shape, values.shape[1]), NO_LABEL).index_put((mention_mask,), values)


def token_tags(passages: Sequence[Passage], windows: Sequence[Window], length: int) -> Tensor:
    """`(windows, length)`. Wikipedia links a name only once, so a capitalised word without a link proves nothing."""
    by_character = []
    for passage in passages:
        tags = [OUTSIDE] * (len(passage.text) + 1)
        for word in _CAPITALISED.finditer(passage.text):
            tags[word.start() : word.end()] = [NO_LABEL] * len(word.group())
        for mention in passage.mentions:
            tags[mention.start : mention.end] = [BEGINS] + [GOES_ON] * (mention.end - mention.start - 1)
        by_character.append(tags)
    rows = []
    for window in windows:
        tags = by_character[window.passage]
        # Some tokenizers count the space before a word as its first character.
        row = [BEGINS if BEGINS in tags[start:end] else tags[max(end - 1, start)] for start, end in window.offsets]
        rows.append([NO_LABEL] * window.first + row + [NO_LABEL] * (length - window.first - len(row)))
    return torch.tensor(rows, dtype=torch.long).view(-1, length)
