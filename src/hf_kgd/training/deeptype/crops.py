"""Making the most of little training: short crops around rare meanings, and mentions under other names.

Both change how often a name has each meaning. A mention's options change to match, so the loss stays unbiased.
"""

import random
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from ...models.deeptype.passages import Example, GoldMention, Labels
from .examples import as_options

_SIDE_CHARACTERS = 30, 450
_JOIN_RATE = 0.2  # An unrelated neighbour teaches that the nearest context counts most.
_MAX_BOOST = 12
_AMBIGUOUS_BOOST = 2
_RANDOM_NAME_SHARE = 0.35
_FEWEST_NAMES = 30


def draw_crops(
    examples: Sequence[Example], sentences: Sequence[Example], count: int, sentence_share: float, rng: random.Random
) -> list[Example]:
    """`count` texts. A crop is centred on a mention, the likelier the rarer its type is, overall and for its name."""
    typed = [(example, mention) for example in examples for mention in example.mentions if mention.gold]
    frequency = Counter(mention.gold for _, mention in typed)

    def boosts(mention: GoldMention) -> dict[Labels | None, float]:
        total = sum(option.weight for option in mention.options)
        return {
            option.labels: min((total / option.weight) ** 0.7, _MAX_BOOST) * (frequency[option.labels] + 100) ** -0.3
            for option in mention.options
        }

    crops = rng.choices(sentences, k=round(count * sentence_share)) if sentences else []
    weights = [boosts(m)[m.gold] * (_AMBIGUOUS_BOOST if len(m.options) > 1 else 1) for _, m in typed]
    for example, mention in (typed[place] for place in _evenly_drawn(weights, count - len(crops), rng)):
        boost = boosts(mention)
        options = tuple(option._replace(weight=option.weight * boost[option.labels]) for option in mention.options)
        mentions = [replace(m, options=options) if m is mention else m for m in example.mentions]
        crops.append(_cropped(Example(example.text, mentions), mention, rng))
    rng.shuffle(crops)
    texts = crops[:1]
    for crop in crops[1:]:
        texts.append(joined(texts.pop(), crop) if rng.random() < _JOIN_RATE else crop)
    return texts


def _evenly_drawn(weights: Sequence[float], count: int, rng: random.Random) -> list[int]:
    """Places in proportion to their weights, repeated no more than they must be.

    >>> _evenly_drawn([1, 0, 2, 1], 4, random.Random(0))
    [0, 2, 2, 3]
    """
    sums, offset = [*accumulate(weights)], rng.random()
    return [bisect(sums, (draw + offset) / count * sums[-1], hi=len(sums) - 1) for draw in range(count)]


def _cropped(example: Example, centre: GoldMention, rng: random.Random) -> Example:
    shortest, longest = _SIDE_CHARACTERS
    side = shortest * (longest / shortest) ** rng.random()
    text, left = example.text, rng.uniform(0.3, 1.7) * side
    start, end = max(centre.start - int(left), 0), centre.end + int(2 * side - left)
    start = text.rfind(" ", max(start - 20, 0), start) + 1 or start
    end = max(text.find(" ", end, end + 20), end)
    for mention in example.mentions:
        start = mention.start if mention.start < start < mention.end else start
        end = mention.end if mention.start < end < mention.end else end
    return Example(text[start:end], [_moved(m, -start) for m in example.mentions if start <= m.start and m.end <= end])


def joined(first: Example, second: Example) -> Example:
    text = first.text.rstrip(".") + ". " if first.mentions[-1].end <= len(first.text.rstrip(".")) else first.text + " "
    return Example(text + second.text, [*first.mentions, *(_moved(mention, len(text)) for mention in second.mentions)])


def _moved(mention: GoldMention, by: int) -> GoldMention:
    return replace(mention, start=mention.start + by, end=mention.end + by)


class NameSwaps:
    """Most names give their type away. Another name, with several meanings or any at all, leaves only the context."""

    def __init__(self, sources: Iterable[Example], targets: Iterable[Example]) -> None:
        meanings: dict[str, Counter[Labels]] = defaultdict(Counter)
        short: dict[bool, dict[str, None]] = {False: {}, True: {}}
        for example in sources:
            for mention in example.mentions:
                name = example.text[mention.start : mention.end]
                if mention.gold:
                    meanings[name][mention.gold] += 1
                if name.count(" ") < 2:
                    short[mention.written][name] = None
        self._any_names = {False: [*short[False]], True: [*short[True]]}
        self._meanings = {name: counts for name, counts in meanings.items() if len(counts) > 1}
        self._names: dict[Labels, list[str]] = defaultdict(list)
        for name, counts in self._meanings.items():
            for labels in counts:
                self._names[labels].append(name)
        self._cumulative = {
            labels: [*accumulate(self._meanings[name][labels] ** 0.5 for name in names)]
            for labels, names in self._names.items()
        }
        self._frequency = Counter((m.written, m.gold) for example in targets for m in example.mentions)

    def apply(self, example: Example, rate: float, rng: random.Random) -> Example:
        mentions = example.mentions
        if any(later.start < earlier.end for earlier, later in pairwise(mentions)):
            return example
        text, done, changed = "", 0, []
        for mention in mentions:
            text, name = text + example.text[done : mention.start], example.text[mention.start : mention.end]
            done = mention.end
            # A name that really has several meanings is the best lesson as it stands.
            if mention.gold and rng.random() < rate * (1 if len(mention.options) == 1 else 0.25):
                name, mention = self._renamed(mention, mention.gold, rng) or (name, mention)
            changed.append(replace(mention, start=len(text), end=len(text) + len(name)))
            text += name
        return Example(text + example.text[done:], changed)

    def _renamed(self, mention: GoldMention, gold: Labels, rng: random.Random) -> tuple[str, GoldMention] | None:
        names = self._names.get(gold, [])
        if rng.random() < (1 - _RANDOM_NAME_SHARE) * min(len(names) / _FEWEST_NAMES, 1):
            [name] = rng.choices(names, cum_weights=self._cumulative[gold])
            weights = {
                labels: (self._frequency[mention.written, labels] + 1) * count**0.5 / self._cumulative[labels][-1]
                for labels, count in self._meanings[name].items()
            }
            return name, replace(mention, options=as_options(weights))
        pool = self._any_names[mention.written and rng.random() < 0.6]
        return (rng.choice(pool), replace(mention, options=())) if pool else None
