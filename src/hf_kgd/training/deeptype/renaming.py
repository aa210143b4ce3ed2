"""Typed sentences under other names, and beside other sentences."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ...models.deeptype.passages import Example
from .crops import joined

_JOIN_RATE = 0.25


def renamed_copies(sentences: Sequence[Example], copies: int, rng: random.Random) -> list[Example]:
    """Users name a product after anything, so a copy takes its names from sentences of any type.

    Small types lend theirs more often: a name that nearly always means a language must also be seen as an island.
    """
    named = {(s.text[m.start : m.end].lower(), m.gold or ()) for s in sentences for m in s.mentions}
    sizes, in_order = Counter(gold for _, gold in named), sorted(named)
    names, chances = [name for name, _ in in_order], [*accumulate(sizes[gold] ** -0.5 for _, gold in in_order)]
    made: list[Example] = []
    for sentence in [*sentences] * copies:
        copy = _renamed(sentence, rng.choices(names, cum_weights=chances, k=len(sentence.mentions)))
        made.append(joined(made.pop(rng.randrange(len(made))), copy) if made and rng.random() < _JOIN_RATE else copy)
    return made


def _renamed(sentence: Example, names: Sequence[str]) -> Example:
    """
    >>> from hf_kgd.models.deeptype.passages import GoldMention
    >>> _renamed(Example("Leeds has a fox.", [GoldMention(0, 5), GoldMention(12, 15)]), ["oak", "rome"]).text
    'Oak has a rome.'
    """
    text, done, mentions = "", 0, []
    for mention, name in zip(sentence.mentions, names, strict=True):
        text += sentence.text[done : mention.start]
        name = name.title() if sentence.text[mention.start].isupper() else name
        mentions.append(replace(mention, start=len(text), end=len(text) + len(name)))
        text, done = text + name, mention.end
    return Example(text + sentence.text[done:], mentions)
