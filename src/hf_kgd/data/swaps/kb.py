"""Finding names, their types and their replacements in a knowledge base."""

import json
from collections.abc import Iterator
from pathlib import Path

import regex

from ...models.deeptype.knowledge_base import INSTANCE_OF, KnowledgeBase
from .english import FUNCTION_WORDS, WORD
from .name_kinds import non_person_names, own_names
from .names import ORGANISATION, Mention, Name
from .people import person
from .places import PLACES

MIN_SHARE = 0.7  # of a name's links that must go to entities of one type
MAX_INSTANCES = 500  # of a type, to draw from: the most linked, whose names read as what they are

_ENCYCLOPAEDIA = 10_000  # entities. A smaller knowledge base is taken to be the user's own.
_MAX_WORDS = 6
_PEOPLE = {"person", "human", "q5"}
# With this many instances, these classes mix airlines with film studios, and say no more than a NER model does.
_BROAD, _MANY = {"company", "organisation", "organization", "q43229", "q783794", "q4830453"}, 100
# Classes whose instances belong to one part of the world, in DBpedia's words and Wikidata's ids.
_LOCAL = {
    *("place", "location", "city", "town", "country", "event", "ethnicgroup", "language", "politicalparty"),
    *("legislature", "governmentagency", "militaryunit", "sportsleague", "sportsteam", "publictransitsystem"),
    *("q2221906", "q618123", "q1190554", "q41710", "q34770", "q7278", "q327333", "q176799", "q623109", "q12973014"),
}
_CAPITALISED = r"\p{Lu}(?:\.|[\p{L}\p{M}&-]*(?:['\u2019](?!s\b)\p{L}+)?)"
_RUN = regex.compile(
    rf"(?<![\p{{L}}-])(?P<word>{_CAPITALISED})(?: (?:\p{{Ll}}{{2,3}} ){{0,2}}(?P<word>{_CAPITALISED}))*"
)
_QUALIFIER = regex.compile(r" \(.*|, .*")
_INSTANCES = """
    WITH roots AS (SELECT id, name FROM entities WHERE name IN (SELECT value FROM json_each(?))),
    ranked AS (
        SELECT parent, coalesce(title, name) AS text, anchors.added,
            row_number() OVER (PARTITION BY parent ORDER BY count DESC, child) AS position
        FROM edges JOIN entities ON id = child
        LEFT JOIN anchors ON anchor = lower(coalesce(title, name)) AND entity = child
        WHERE relation = ? AND parent IN (SELECT id FROM roots)
    )
    SELECT name, text, added FROM ranked JOIN roots ON id = parent WHERE position <= CAST(? AS INTEGER)
    ORDER BY parent, position
"""


class _Instances(KnowledgeBase):
    def instances(self, roots: list[str]) -> list[tuple[str, str, int | None]]:
        """Each class with an instance's title, and whether a user added it. A scan: edges have no index by parent."""
        with self._reading():
            return self._rows(_INSTANCES, json.dumps(roots), INSTANCE_OF, str(MAX_INSTANCES))

    def is_small(self) -> bool:
        with self._reading():
            return not self._rows("SELECT 1 FROM entities LIMIT 1 OFFSET CAST(? AS INTEGER)", str(_ENCYCLOPAEDIA - 1))


class KnowledgeBaseFinder:
    """A name is the longest capitalised phrase that is an anchor, and its type is the class of what it links to."""

    def __init__(self, path: str | Path) -> None:
        self._kb = _Instances(path)
        self._is_all_own = self._kb.is_small()
        self._ancestors: dict[str, set[str]] = {}
        self._types: dict[str, str] = {}

    def mentions(self, context: str) -> list[Mention]:
        common = FUNCTION_WORDS | {word for word in WORD.findall(context) if word.islower()}
        mentions = []
        for run in _RUN.finditer(context):
            words, first = run.spans("word"), 0
            while first < len(words):
                start = words[first][0]
                phrases = [context[start:end] for _, end in words[first : first + _MAX_WORDS]]
                anchors = self._kb.anchors(phrases)
                size = max((size for size, phrase in enumerate(phrases, 1) if anchors[phrase].links), default=0)
                if size and (phrase := phrases[size - 1]).lower() not in common and (root := self._class_of(phrase)):
                    is_person, is_local = self._is_under(root, _PEOPLE), self._is_under(root, _LOCAL)
                    is_own = self._is_all_own or anchors[phrase].added
                    if is_own or is_person or phrase in PLACES or self._is_title(phrase):
                        type_ = root if is_own else self._type(root)
                        mentions.append(Mention(start, start + len(phrase), type_, is_person, is_local, is_own))
                first += size or 1
        return mentions

    def more_names(self, types: list[str]) -> Iterator[Name]:
        of_people = {root for root in types if self._is_under(root, _PEOPLE)}
        for root, title, added in self._kb.instances(types) if types else ():
            text = _QUALIFIER.sub("", title)
            if root not in of_people:
                names = own_names if self._is_all_own or added else non_person_names
                yield from names(text, root, " of " in text)
            elif name := person(text, root):
                yield name

    def _class_of(self, phrase: str) -> str | None:
        candidates = self._kb.candidates([phrase])[phrase]
        parents = self._kb.parents(entity for entity, _ in candidates)
        classes = {entity: {root for root, how in edges if how == INSTANCE_OF} for entity, edges in parents.items()}
        for root in sorted(classes[candidates[0].entity]):
            agreeing = sum(links for entity, links in candidates if root in classes[entity])
            if agreeing >= MIN_SHARE * sum(links for _, links in candidates):
                return root
        return None

    def _type(self, root: str) -> str:
        if root not in self._types:
            is_broad = _short(root) in _BROAD and len(self._kb.instances([root])) >= _MANY
            self._types[root] = ORGANISATION if is_broad else root
        return self._types[root]

    def _is_title(self, phrase: str) -> bool:
        """Whether it is its entity's own name. "Sichuan" may link to a people, but does not name one."""
        entity = self._kb.candidates([phrase])[phrase][0].entity
        title = _QUALIFIER.sub("", self._kb.titles([entity])[entity])
        return title.lower().removeprefix("the ") == phrase.lower()

    def _is_under(self, root: str, classes: set[str]) -> bool:
        if root not in self._ancestors:
            above = (type_.root for type_ in self._kb.types([root])[root] if type_.relation != INSTANCE_OF)
            self._ancestors[root] = set(map(_short, (root, *above)))
        return not classes.isdisjoint(self._ancestors[root])


def _short(root: str) -> str:
    """A class's id without its namespace."""
    return regex.split(r"[:/]", root)[-1].lower()
