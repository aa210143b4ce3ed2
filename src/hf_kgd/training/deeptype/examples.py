"""Training examples: passages whose mentions know their gold's labels."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...data.rows import decode
from ...errors import InputError
from ...models.deeptype.knowledge_base import SUBCLASS_OF, Type
from ...models.deeptype.passages import Example, GoldMention, Labels, Mention, Option
from ...models.deeptype.processing_deeptype import LEAST_COUNT, DeepTypeProcessor
from ...models.deeptype.type_system import OTHER, nearest_classes

_SLOT = re.compile(r"\[([^][|]+)(?:\|([^][|]+))?\]")


def as_options(weights: Mapping[Labels, float]) -> tuple[Option, ...]:
    return tuple(Option("", weight, labels) for labels, weight in weights.items())


def linked_examples(rows: Sequence[Mapping[str, Any]], processor: DeepTypeProcessor) -> list[Example]:
    """An example for each row that has a typed gold. Its other mentions still show where links are.

    A mention's options are its typed candidates, merged where their labels agree: no classifier can tell those apart.
    """
    golds = processor.system.labels(processor.knowledge_base, {m["entity"] for row in rows for m in row["mentions"]})
    rows = [row for row in rows if any(golds[mention["entity"]] for mention in row["mentions"])]
    # An untyped gold teaches no types, so its candidates are not looked up.
    wanted = [
        {**row, "mentions": [m if golds[m["entity"]] else {**m, "candidates": []} for m in row["mentions"]]}
        for row in rows
    ]
    examples = []
    for row, passage in zip(rows, processor.prepare(wanted), strict=True):
        pairs = zip(row["mentions"], passage.mentions, strict=True)
        mentions = [
            _with_gold(mention, golds[given["entity"]], given["candidates"] is None) for given, mention in pairs
        ]
        examples.append(Example(passage.text, sorted(mentions, key=lambda mention: mention.start)))
    return examples


def _with_gold(mention: Mention, gold: Labels | None, counted: bool) -> GoldMention:
    """A knowledge base has usually `counted` this very link, which would make the prior look better than it is."""
    weights: dict[Labels, float] = defaultdict(float)
    for option in mention.options:
        if option.labels:
            weights[option.labels] += option.weight
    if gold:
        weights[gold] = max(weights[gold] - counted, LEAST_COUNT)
    return GoldMention(mention.start, mention.end, as_options(weights), gold)


def read_typed_sentences(path: str | Path, processor: DeepTypeProcessor) -> list[Example]:
    """Lines such as `the [fox] ran into [Leeds|dbo:City]`. A line `= dbo:Animal` types the bare names below it.

    The type `other` is that of words which belong to no class.
    """
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    knowledge_base, classes = processor.knowledge_base, processor.knowledge_base.classes()

    def labels(name: str | None, place: str) -> Labels | None:
        if name is None:
            raise InputError(f"{place}: a name has no type. Write [name|TYPE], or put a line `= TYPE` above it.")
        if name not in classes and name != OTHER:
            hint = f"The nearest: {', '.join(near)}." if (near := nearest_classes(name, classes)) else "Correct it."
            raise InputError(f"{place}: {knowledge_base.path} has no type {name!r}. {hint}")
        above = {Type(root) for root, relation in knowledge_base.types([name])[name] if relation == SUBCLASS_OF}
        return processor.system.labels_of({Type(name), *above})

    examples, heading = [], None
    for number, line in enumerate(decode(Path(path).read_bytes(), path).removeprefix("\ufeff").splitlines(), 1):
        if (line := line.strip()).startswith("="):
            heading = line[1:].strip()
        elif line and not line.startswith("#"):
            text, mentions, place = "", [], f"{path}, line {number}"
            parts = _SLOT.split(line)
            for before, name, own_type in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
                text, gold = text + before + name, labels(own_type.strip() if own_type else heading, place)
                mentions.append(
                    GoldMention(len(text) - len(name), len(text), (Option("", 1, gold),), gold, written=True)
                )
            if not mentions:
                raise InputError(f"{place}: no name is marked. Put it in brackets, as in: the [fox] ran.")
            examples.append(Example(text + parts[-1], mentions))
    if not examples:
        raise InputError(f"{path} holds no sentences. Add some, or leave it out.")
    return examples
