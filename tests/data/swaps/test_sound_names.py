"""A name is replaced only by one that fits its sentence and the rest of its row."""

import re

import pytest
from tiny_ner import row

from hf_kgd import InputError, TypeSwaps
from hf_kgd.data.swaps.names import ORGANISATION, PERSON, PLACE, Mention
from hf_kgd.data.swaps.places import PLACES

WOMEN = ["Ada Voss", "Mary Orme", "Clara Kell", "Edith Roux", "Olga Brandt", "Ruth Amis", "Vera Lund", "Nina Sorel"]
MEN = ["Alan Tarr", "Emil Dorn", "Hugo Pell", "Ivan Moll", "Karl Wren", "Omar Said", "Otto Rask", "Paul Imrie"]
NAMES = {
    PERSON: [*WOMEN, *MEN, "Chen Bao", "Chen", "Victoria", "Kammu", "Tamura", "Quill", "Henry VIII", "Louis IX"],
    PLACE: [*(name for name, place in PLACES.items() if place.type == place.level or place.form == "city")],
    ORGANISATION: ["Zed", "Wire", "Orbit", "Yale University", "Naval University", "Keio University"],
}
NAMES[PLACE] += ["Pindus", "Tarn", "Orm", "Isar River", "Aare River", "Dutch", "Polish"]
TYPES = {name: kind for kind, names in NAMES.items() for name in names}
GIVERS = [
    *(
        f"We saw {name}."
        for name in [*WOMEN, *MEN, "Chen Bao", "Louis IX", "Peru", "Norway", "Lima", "Polish", "Orm", "Zed"]
    ),
    *("We saw the band Orbit.", "We saw the Aare River.", "We saw Naval University.", "We saw Keio University."),
]


class ListFinder:
    def __init__(self, *_):
        self._names = re.compile("|".join(rf"\b{re.escape(name)}\b" for name in sorted(TYPES, key=len, reverse=True)))

    def mentions(self, context):
        found = ((match.span(), TYPES[match[0]]) for match in self._names.finditer(context))
        return [Mention(*span, kind, kind == PERSON, kind == PLACE) for span, kind in found]

    def more_names(self, types):
        return []


@pytest.fixture
def replacements(monkeypatch):
    monkeypatch.setattr("hf_kgd.data.swaps.swapper.NerFinder", ListFinder)

    def draw(context, name, count):
        givers = [row("Who tells this?", text, "We", row_id=text) for text in GIVERS]
        return {new["answers"]["text"][0] for new in TypeSwaps([row("What?", context, name), *givers]).draw(count)}

    return draw


@pytest.mark.parametrize(
    ("context", "name", "expected"),
    [
        ("Sweden beat Italy.", "Sweden", {"Denmark", "Finland", "Iceland", "Norway"}),
        ("It is in Lyon, in France.", "Lyon", {"Bordeaux", "Marseille", "Strasbourg"}),
        ("They heard the band Wire.", "Wire", {"Orbit"}),
        ("They swam in the Isar River.", "Isar River", {"Aare River"}),
        ("They left Yale University.", "Yale University", {"Keio University"}),
        ("They met King Henry VIII.", "Henry VIII", {"Louis VIII"}),
    ],
)
def test_only_these_names_fit(replacements, context, name, expected):
    assert replacements(context, name, len(expected)) == expected
    with pytest.raises(InputError, match=f"gave only {len(expected)} "):
        replacements(context, name, len(expected) + 1)


@pytest.mark.parametrize(
    ("context", "name"),
    [
        ("The cup was won by Wire.", "Wire"),  # a club, a band or a firm
        ("The range of Pindus ends there.", "Pindus"),  # a town, a lake or a mountain
        ("The cup was won in Egypt, at Tarn.", "Egypt"),
        ("They swam in the Isar River, in Germany.", "Isar River"),
        ("It is in Paris, in France.", "Paris"),
        ("It is in Dallas, in Texas.", "Dallas"),
        ("It was made in ancient Egypt.", "Egypt"),
        ("It was made in Italy in 1720.", "Italy"),
        ("Quill held the town in 48 BC.", "Quill"),
        ("They met the Egyptian president, Alan Tarr.", "Alan Tarr"),
        ("Quill joined the army of Libya, and he rose.", "Quill"),
        ("Quill (577-579) said that he would not.", "Quill"),
        ("Quill was ranked eighth of all albums.", "Quill"),
        ("They live in Oregon and the western US.", "Oregon"),
        ("It is a Dutch word.", "Dutch"),
        ("Kammu began his reign.", "Kammu"),
        ("They met Saka no Tamura.", "Tamura"),
        ("Chen Bao left, and Chen never came back.", "Chen Bao"),
        ("She told him about Chen Bao.", "Chen Bao"),
        ("Quill wrote with his quill.", "Quill"),
    ],
)
def test_a_name_stays_if_no_other_is_known_to_fit(replacements, context, name):
    with pytest.raises(InputError, match="gave only 0"):
        replacements(context, name, 1)


def test_a_given_name_shows_the_gender_and_is_replaced_by_a_given_name(replacements):
    assert replacements("He met Victoria, and she left.", "Victoria", 8) == {name.split()[0] for name in WOMEN}


def test_a_surname_is_replaced_by_a_surname(replacements):
    assert replacements("It is by Quill, in her old age.", "Quill", 16) == {name.split()[1] for name in WOMEN + MEN}


def test_a_new_person_is_a_given_name_and_anothers_surname(replacements):
    expected = {f"{man.split()[0]} {other.split()[1]}" for man in MEN[1:] for other in MEN[1:] + WOMEN}
    assert replacements("She met Alan Tarr, and he left.", "Alan Tarr", len(expected)) == expected
