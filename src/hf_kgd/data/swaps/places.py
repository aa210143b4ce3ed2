"""The countries, states and cities of places.yaml."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import regex
import yaml

COUNTRY, CONTINENT, STATE, CITY = "country", "continent", "state", "city"

_LISTS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
_NO_AREA = "apart"


class Place(NamedTuple):
    """A name or an adjective of a known place."""

    type: str
    form: str  # what the grammar around it depends on
    level: str  # of the place itself, so "country" for "French"
    area: str | None  # Places of one type and area can replace each other in a text that names other places.
    aliases: tuple[str, ...]  # all its names and adjectives
    is_usual: bool = True  # as "Iran" is, and "Persia" is not

    @property
    def is_adjective(self) -> bool:
        return self.level not in (self.type, CITY)


def _region(line: str, level: str, area: str | None) -> Iterator[tuple[str, Place]]:
    names, adjectives = ([*filter(None, side.strip().split(", "))] for side in line.split(":"))
    aliases = tuple(alias.removeprefix("the ").rstrip("*") for alias in names + adjectives)
    is_current = level == CONTINENT or area is not None
    for name in names:
        form = "the" * name.startswith("the ")
        yield name.removeprefix("the "), Place(level, form, level, area, aliases, is_current and name == names[0])
    for marked in adjectives:
        adjective = marked.rstrip("*")
        kind = "of a continent" if level == CONTINENT else "language or nationality" if "*" in marked else "nationality"
        ending = regex.search(r"(an|i)$|(?:sh|ch|ese)$", adjective)  # "a German", but "the French"
        form = adjective if not ending else "noun" if ending[1] else "plural"
        yield adjective, Place(kind, form, level, area, aliases, is_current and marked == adjectives[0])


def _places() -> Iterator[tuple[str, Place]]:
    for line in _LISTS["continents"].splitlines():
        yield from _region(line, CONTINENT, None)
    for area, lines in _LISTS["countries"].items():
        for line in lines.splitlines():
            yield from _region(line, COUNTRY, None if area == _NO_AREA else area)
    for country, cities in _LISTS["cities"].items():
        yield from ((city, Place("place", CITY, CITY, country, (city,))) for city in cities.split(", "))
    yield from ((city, Place("place", CITY, CITY, None, (city,))) for city in _LISTS["capitals"].split(", "))
    yield from ((state, Place(STATE, "", STATE, "United States", (state,))) for state in _LISTS["states"].split(", "))


PLACES = dict(_places())
KNOWN_PLACE = regex.compile(r"\b\L<places>(?=s?\b)", places=PLACES)

# The countries and nationalities that suggest what a person is called.
_ANY_NAMES = _LISTS["any_names"].split(", ")
_TELLING = [text for text, place in PLACES.items() if place.level == COUNTRY and place.aliases[0] not in _ANY_NAMES]
HOMELAND = regex.compile(r"\b\L<names>s?\b", names=_TELLING)
NATIONALITY = regex.compile(r"\b\L<names>s?\b", names=[text for text in _TELLING if PLACES[text].type != COUNTRY])


def neighbours(name: str) -> list[str]:
    """
    >>> neighbours("Ghent"), neighbours("Swedish")
    (['Antwerp'], ['Danish', 'Finnish'])
    """
    own = PLACES[name]
    alike = (text for text, place in PLACES.items() if place[:4] == own[:4] and place.is_usual)
    return [text for text in alike if own.area and text not in own.aliases]
