"""The items of a Wikidata JSON dump, one at a time."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ...models.deeptype.knowledge_base import INSTANCE_OF, SUBCLASS_OF
from ..files import read_lines

RELATIONS = {
    "P31": INSTANCE_OF,
    "P279": SUBCLASS_OF,
    "P106": "occupation",
    "P39": "position_held",
    "P171": "parent_taxon",
    "P17": "country",
    "P27": "citizenship",
    "P131": "located_in",
    "P30": "continent",
    "P136": "genre",
    "P641": "sport",
}


class Item(NamedTuple):
    id: str
    title: str | None  # of its page on the first site that has one, else its label
    pages: dict[str, str]  # title by site
    edges: list[tuple[str, str]]  # relation and parent


def read_items(path: Path, sites: Sequence[str]) -> Iterator[Item]:
    """The dump is a JSON list with an entity on each line. The same lines without the brackets are read too."""
    unclosed, found = False, False
    for number, line in enumerate(read_lines(path), 1):
        line = line.strip().removesuffix(",")
        if line in ("[", "]"):
            unclosed = line == "["
        elif line:
            try:
                entity = json.loads(line)
                item = _item(entity, sites) if entity["type"] == "item" else None
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                raise InputError(
                    f"{path}, line {number}: this is not a whole Wikidata entity. "
                    "Name a JSON dump with one entity a line, and check that it is complete."
                ) from None
            if item:
                found = True
                yield item
    if unclosed or not found:
        raise InputError(f"{path} {'ends before its closing ]' if unclosed else 'has no items'}. Download it again.")


def _item(entity: dict[str, Any], sites: Sequence[str]) -> Item:
    # Old dumps write an empty object as [].
    links, labels, claims = (entity.get(key) or {} for key in ("sitelinks", "labels", "claims"))
    pages = {site: links[site]["title"].strip() for site in sites if site in links}
    languages = [*(site.removesuffix("wiki").replace("_", "-") for site in sites), "mul", "en"]
    titles = [*pages.values(), *(labels[language]["value"].strip() for language in languages if language in labels)]
    edges = [
        (relation, _id(claim["mainsnak"]["datavalue"]["value"]))
        for property_, relation in RELATIONS.items()
        for claim in claims.get(property_, ())
        if claim["mainsnak"]["snaktype"] == "value" and claim.get("rank") != "deprecated"
    ]
    return Item(entity["id"].upper(), next(iter(titles), None), pages, edges)


def _id(value: dict[str, Any]) -> str:
    """Old dumps have only the number."""
    return value["id"].upper() if "id" in value else f"Q{value['numeric-id']}"
