"""The names to draw from, and which of them fit a name in its row."""

from collections.abc import Callable, Container, Iterable
from random import Random

from .name_kinds import known_place
from .names import Kind, Name
from .people import has_surname, is_surname, short_forms, with_surname_of
from .places import PLACES, neighbours
from .setting import Setting

Draw = Callable[[Random], Name]

_ENOUGH = 8  # people whose names are known to be well formed, to draw from those alone


class Replacements:
    def __init__(self, common_words: Container[str] = ()) -> None:
        self._common_words = common_words
        self._names: dict[tuple[Kind, str | None, bool], list[Name]] = {}  # by kind, gender, and being well formed
        self._seen: set[tuple[Kind, tuple[str, ...]]] = set()

    def add(self, names: Iterable[Name]) -> None:
        for name in names:
            if name.text in PLACES and not (PLACES[name.text].is_usual or name.is_own):
                continue
            for short in short_forms(name, self._common_words):
                self._add(short, True)
            self._add(name, not name.is_person or has_surname(name) or bool(name.kind.form))

    def _add(self, name: Name, is_well_formed: bool) -> None:
        if (name.kind, name.parts) not in self._seen:
            self._seen.add((name.kind, name.parts))
            for gender in dict.fromkeys((None, name.gender)):
                self._names.setdefault((name.kind, gender, is_well_formed), []).append(name)

    def fitting(self, name: Name, setting: Setting) -> Draw | None:
        """None if the name should stay."""
        if name.is_person:
            return None if setting.holds_person(name) else self._people(name, setting)
        if setting.holds_in_place(name):
            return None
        if name.text in PLACES and not name.is_own and not setting.names_only(name):
            return _any_of([known_place(text) for text in neighbours(name.text)])
        return _any_of(self._names.get((name.kind, None, True), []))

    def _people(self, name: Name, setting: Setting) -> Draw | None:
        gender = None
        if setting.genders and not is_surname(name):  # Any "she" in the row may be this person.
            if not name.gender and len(setting.genders) > 1:
                return None
            gender = name.gender or min(setting.genders)
        well_formed, everyone = (self._names.get((name.kind, own, True), []) for own in (gender, None))
        if len(everyone) < _ENOUGH:  # A small source has few people to choose from.
            return _any_of([*well_formed, *self._names.get((name.kind, gender, False), [])])
        if len(name.parts) == 1 or not well_formed:
            return _any_of(well_formed)
        # A real person brings a life that the text contradicts, so the surname is someone else's.
        return lambda random: with_surname_of(random.choice(well_formed), random.choice(everyone))


def _any_of(names: list[Name]) -> Draw | None:
    return (lambda random: random.choice(names)) if names else None
