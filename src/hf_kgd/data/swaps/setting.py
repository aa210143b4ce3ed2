"""When and where a row takes place. A name from elsewhere would contradict what stays in the text."""

from collections.abc import Sequence
from functools import cached_property

import regex

from .english import FEMALE, FUNCTION_WORDS, MALE, MONTHS, PORTABLE_HEADS, WORD
from .names import Mention, Name
from .numerals import Numeral, Use
from .people import GIVEN_NAME, MONARCH, has_surname, is_surname
from .places import CITY, CONTINENT, COUNTRY, HOMELAND, KNOWN_PLACE, NATIONALITY, PLACES, STATE
from .sample import Sample

_MODERN_NAMES, _MODERN_COUNTRIES = 1500, 1900  # the years from which today's names of people and countries fit
_MAX_MENTIONS = 2  # A place that is named more often is the subject, and all else in the paragraph belongs to it.
_MAX_UNLISTED = 2  # More unlisted places than this beside a city are likely its districts or its surroundings.
_NATIONALITY_REACH = 250, 60  # characters before and after the first mention of a person

_REMOTE = regex.compile(
    r"(?i)\b(?:ancient|antiquity|medieval|middle ages|hellenistic|byzantine|romans?\b(?! catholic)|dynasty|caliph"
    r"|(?:\d|1[0-5])(?:st|nd|rd|th)[ -]centur|(?:first|second|third|[a-z]+th)[ -]century"
    r"|bibl(?:e|ical)|gospel|testament|apostle|prophet|scripture|qur'?an|torah|jesus|buddha|goddess|gods\b|myth|deit(?:y|ies)"
    r"|sacred|divine)"
)
_ROYAL = regex.compile(r"(?i)\b(?:king|queen|emperor|empress|prince|princess|pope|sultan|tsar|khan|reign|throne)s?\b")
_HISTORICAL = regex.compile(r"(?i)\b(?:1\dth[ -]centur|empire|colon(?:y|ies|ial)|war\b|soviet|nazi|independence)")
_ABOUT_WORDS = regex.compile(
    r"(?i)\b(?:words?|terms?|translat\w+|meaning|dialects?|grammar|vowels?|consonants?|spell\w+|pronounc\w+|alphabet)\b"
)
_BEARINGS = regex.compile(
    r"(?i)\b(?:(?:north|south)?(?:east|west)(?:ern)?|(?:north|south)(?:ern)?|border\w*|coasts?)\b"
)
_PROPER_WORD = regex.compile(r"(?<=[\p{Ll}\d,;)] \W?)\p{Lu}\p{L}+")
_LOCATION = regex.compile(r"(?<=\b(?i:in|at|near) (?:the )?)\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*")


class Setting:
    def __init__(self, sample: Sample, mentions: Sequence[Mention], numerals: Sequence[Numeral]) -> None:
        self._sample, self._text, self._mentions = sample, sample.text, mentions
        years = [-year.value if year.is_bc else year.value for year in numerals if year.use is Use.YEAR]
        self._earliest = min(years, default=_MODERN_COUNTRIES)

    @cached_property
    def is_remote(self) -> bool:
        """Whether it is long ago, or in scripture or myth."""
        return self._earliest < _MODERN_NAMES or bool(_REMOTE.search(self._text))

    @cached_property
    def genders(self) -> set[str]:
        """Those that a pronoun, a title or a word such as "wife" shows."""
        words = self._sample.words
        return {gender for gender, cues in (("male", MALE), ("female", FEMALE)) if not cues.isdisjoint(words)}

    def names_only(self, name: Name) -> bool:
        """Whether the row names nothing else but people, so that a place from anywhere fits."""
        return not self._other_places(name) and self._proper_words <= set(WORD.findall(name.text))

    def holds_person(self, name: Name) -> bool:
        """Whether a name from another time or country would jar. Among monarchs, a single name is no surname."""
        if self.is_remote or self._has_nationality(name):
            return True
        if name.kind.form == MONARCH or has_surname(name):
            return False
        if _ROYAL.search(self._text) or HOMELAND.search(self._text):
            return True
        if name.kind.form == GIVEN_NAME:
            return self._is_historical
        return is_surname(name) and not self._shows_person(name)

    def _shows_person(self, name: Name) -> bool:
        """A NER model also takes an album or a device with an odd name for a person."""
        is_asked = not self._sample.words.keys().isdisjoint(("who", "whom", "whose"))
        return is_asked or bool(self.genders) or self._count(name) > 1

    def _count(self, name: Name) -> int:
        return self._text.count(name.text, 0, self._sample.question_start)

    def _has_nationality(self, name: Name) -> bool:
        start = max(0, self._text.find(name.text))
        before, after = _NATIONALITY_REACH
        return bool(NATIONALITY.search(self._text, max(0, start - before), start + len(name.text) + after))

    @cached_property
    def _is_historical(self) -> bool:
        return self._earliest < _MODERN_COUNTRIES or bool(_HISTORICAL.search(self._text))

    def holds_in_place(self, name: Name) -> bool:
        """Whether other names in the row say where this one is, or lie within it."""
        others, known = self._other_places(name), PLACES.get(name.text)
        if name.is_own:  # Only an address holds it: "Tarn, Peru".
            addresses = (text for other in others for text in (f"{name.text}, {other}", f"{other}, {name.text}"))
            return name.is_local and any(address in self._text for address in addresses)
        if known is None:
            return name.is_local and (bool(others) or self.is_remote)
        if self.is_remote or (known.level == COUNTRY and self._is_historical):
            return True
        if known.level == COUNTRY and known.is_adjective and _ABOUT_WORDS.search(self._text):  # "the French word"
            return True
        if self.names_only(name):
            return False
        if self._count(name) > _MAX_MENTIONS or _BEARINGS.search(self._text):
            return True
        levels = {PLACES[other].level if other in PLACES else None for other in others}
        if known.level == CITY:  # Its replacement is in the same country, but in another state or county.
            counties = [other for other in others if other not in PLACES]
            is_address = any(f"{name.text}, {county}" in self._text for county in counties)
            return STATE in levels or is_address or len(counties) > _MAX_UNLISTED or "capital" in self._sample.words
        return known.level == CONTINENT or not levels <= {COUNTRY, CONTINENT, known.level}

    def _other_places(self, name: Name) -> set[str]:
        return {place for place in self._places if place not in name.text}

    @cached_property
    def _people(self) -> set[str]:
        people = (self._text[mention.start : mention.end] for mention in self._mentions if mention.is_person)
        return {word for text in people for word in WORD.findall(text)}

    @cached_property
    def _proper_words(self) -> set[str]:
        words = set(_PROPER_WORD.findall(self._text)) - self._people - set(MONTHS)
        return {word for word in words if word.lower() not in FUNCTION_WORDS}

    @cached_property
    def _places(self) -> set[str]:
        """Also those that the finder missed, which follow "in", "at" or "near"."""
        found = {self._text[mention.start : mention.end] for mention in self._mentions if mention.is_local}
        located = {text for text in _LOCATION.findall(self._text) if text.split()[0] in self._proper_words}
        unlisted = {text for text in found | located if PORTABLE_HEADS.isdisjoint(text.lower().split())}
        return unlisted | set(KNOWN_PLACE.findall(self._text))
