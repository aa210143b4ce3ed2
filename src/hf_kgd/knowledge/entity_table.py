"""The table in which users list their own entities."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import regex

from ..errors import InputError
from ..models.deeptype.knowledge_base import ExampleSentence, normalize_anchor
from .tables import parse_count, read_table

logger = logging.getLogger(__name__)

_COLUMNS = "entity", "aliases", "types", "count", "parent", "examples"
_OPTIONAL = "aliases", "count", "parent", "examples"
_OTHER_SPELLINGS = {"alias": "aliases", "type": "types", "parents": "parent", "example": "examples"}
_BETWEEN_NAMES = re.compile(r"[|;\r\n]")
_BETWEEN_SENTENCES = re.compile(r"[|\r\n]")
_MARKED = re.compile(r"\[([^][]*[^][\s][^][]*)\]")
_QUALIFIER = re.compile(r"\s+\(.*\)$")


class Typing(NamedTuple):
    """What one row says of its entity's types, as it is written."""

    place: str
    types: list[str]
    parents: list[str]
    has_examples: bool


@dataclass
class Entity:
    counts: dict[str, int | None] = field(default_factory=dict)  # by anchor; None if the table states none
    typings: list[Typing] = field(default_factory=list)
    examples: list[ExampleSentence] = field(default_factory=list)


def read_entity_table(table: Path) -> dict[str, Entity]:
    """By name. An entity may take several rows."""
    entities: dict[str, Entity] = {}
    with_commas = []
    rows = read_table(table, _COLUMNS, _COLUMNS[1:], _OPTIONAL, other_spellings=_OTHER_SPELLINGS)
    for place, (name, aliases, types, count, parents, examples) in rows:
        entity, links = entities.setdefault(name, Entity()), parse_count(count, place) if count else None
        if "," in aliases and len(_items(aliases)) == 1 and aliases != name:
            with_commas.append(f"{place}: {aliases[:60]!r} is taken as one alias. Put | between several.")
        for alias in _items(aliases) or [name]:
            if entity.counts.setdefault(normalize_anchor(alias), links) != links:
                raise InputError(f"{place}: an earlier row gives {name!r} as {alias!r} another count. Keep one.")
        sentences, names = _items(examples, _BETWEEN_SENTENCES), [name, _QUALIFIER.sub("", name), *_items(aliases)]
        entity.examples += [example for sentence in sentences for example in _mentions(sentence, names, place)]
        entity.typings.append(Typing(place, _items(types), _items(parents), bool(sentences)))
    if with_commas:
        logger.warning(with_commas[0] + (f" {len(with_commas):,} rows are like this." if with_commas[1:] else ""))
    return entities


def _items(cell: str, between: re.Pattern[str] = _BETWEEN_NAMES) -> list[str]:
    return [item.strip() for item in between.split(cell) if normalize_anchor(item)]


def _mentions(sentence: str, names: Iterable[str], place: str) -> list[ExampleSentence]:
    """The spans in brackets, or else those that have one of the names.

    >>> _mentions("We billed [Globex].", ["Acme"], "row 2"), _mentions("ACME paid.", ["Acme"], "row 2")[0].end
    ([ExampleSentence(text='We billed Globex.', start=10, end=16)], 4)
    """
    text = _MARKED.sub(r"\1", sentence)
    spans = [(found.start() - 2 * i, found.end() - 2 * i - 2) for i, found in enumerate(_MARKED.finditer(sentence))]
    spans = spans or [found.span() for found in regex.finditer(r"(?i)(?<!\w)\L<names>(?!\w)", text, names=[*names])]
    if not spans:
        raise InputError(
            f"{place}: the example {sentence[:60]!r} has none of the entity's names. "
            "Use one, or mark the mention with brackets, as in: We billed [Acme]."
        )
    return [ExampleSentence(text, start, end) for start, end in spans]
