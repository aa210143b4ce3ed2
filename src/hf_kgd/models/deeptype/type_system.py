"""A type system: axes on each of which an entity has exactly one label."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any

from .knowledge_base import INSTANCE_OF, KnowledgeBase, Type

FORMAT_VERSION = 1
OTHER = "other"
MAX_DEPTH = 20
MAX_TERMS = 100_000

_CONDITION_FORM = "a type's id, {root: ID, relation: NAME}, {and: [...]}, {or: [...]} or {not: ...}"


@dataclass(frozen=True)
class Combination:
    operator: str  # and, or, not
    parts: tuple["Combination | Type", ...]


Condition = Combination | Type


@dataclass(frozen=True)
class Axis:
    """Label 0 is "other". Label i + 1 is taken if `conditions[i]` is the first that holds. A yes/no axis has one."""

    name: str
    labels: tuple[str, ...]
    conditions: tuple[Condition, ...]

    def label(self, types: Set[Type]) -> int:
        return next((index for index, condition in enumerate(self.conditions, 1) if _holds(condition, types)), 0)


class TypeSystem:
    """Made from plain data, which a model's configuration can hold. Anything malformed is a `ValueError`.

    >>> system = TypeSystem({"version": 1, "axes": [
    ...     {"root": "City", "relation": "instance_of"},
    ...     {"name": "life", "labels": [{"name": "beast", "when": {"and": ["Animal", {"not": "Person"}]}}]},
    ... ]})
    >>> [axis.labels for axis in system.axes]
    [('other', 'City'), ('other', 'beast')]
    >>> system.labels_of({Type("Animal")}), system.labels_of({Type("Animal"), Type("Person")}), system.labels_of(set())
    ((0, 1), (0, 0), None)
    """

    def __init__(self, data: Mapping[str, Any]) -> None:
        if not isinstance(data, Mapping) or not isinstance(data.get("axes"), list) or not data["axes"]:
            raise ValueError('a type system needs "axes", a list of at least one axis')
        _check_keys(data, "version", "axes")
        if str(data.get("version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise ValueError(f"this code reads type systems of version {FORMAT_VERSION} only. Update hf-kgd")
        budget, axes = iter(range(MAX_TERMS)), []
        for number, axis in enumerate(data["axes"], 1):
            try:
                axes.append(_axis(axis, budget))
            except ValueError as error:
                raise ValueError(f"axis {number}: {error}") from None
        _check_distinct([axis.name for axis in axes], "axes")
        self.axes = tuple(axes)

    def labels(self, knowledge_base: KnowledgeBase, entities: Iterable[str]) -> dict[str, tuple[int, ...] | None]:
        """Each entity's label on every axis, or `None` if the knowledge base gives it no type at all."""
        types = knowledge_base.types(entities)
        labels = {shared: self.labels_of(shared) for shared in {*types.values()}}
        return {entity: labels[shared] for entity, shared in types.items()}

    def labels_of(self, types: Set[Type]) -> tuple[int, ...] | None:
        return tuple(axis.label(types) for axis in self.axes) if types else None

    def types(self) -> list[Type]:
        """Each type that a condition names, once."""
        return [*dict.fromkeys(type_ for axis in self.axes for part in axis.conditions for type_ in _types(part))]

    def check(self, knowledge_base: KnowledgeBase) -> None:
        """Raise a `ValueError` that names the ids and relations which the knowledge base lacks."""
        roots, relations = [*dict.fromkeys(root for root, _ in self.types())], knowledge_base.relations()
        known = knowledge_base.titles(roots)
        if missing := [root for root in roots if root not in known]:
            listed = ", ".join(map(repr, missing[:8])) + (f" and {len(missing) - 8:,} more" if missing[8:] else "")
            near = nearest_classes(missing[0], knowledge_base.classes())
            raise ValueError(
                f"the type system names {listed}, which {knowledge_base.path} lacks. "
                + (f"The nearest to {missing[0]!r}: {', '.join(near)}. " if near else "")
                + "Correct the ids, or use a knowledge base that has them"
            )
        if unknown := sorted({relation for _, relation in self.types()} - {*relations}):
            raise ValueError(
                f"the type system names the relation {unknown[0]!r}, which {knowledge_base.path} lacks. "
                f"Use one of {', '.join(relations)}"
            )


def nearest_classes(name: str, classes: Mapping[str, str], most: int = 3, cutoff: float = 0.5) -> list[str]:
    """The ids whose readable names are most like `name`, whatever the letter case or prefix.

    >>> nearest_classes("compny", {"dbo:Company": "dbo:Company", "Q783794": "company", "dbo:City": "dbo:City"})
    ['dbo:Company', 'Q783794 (company)']
    """
    shown: dict[str, list[str]] = {}
    for id_, title in classes.items():
        shown.setdefault(_bare(title), []).append(id_ if id_ == title else f"{id_} ({title})")
    nearest = difflib.get_close_matches(_bare(name)[:100], shown, most, cutoff)
    return [id_ for near in nearest for id_ in shown[near]][:most]


def _bare(name: str) -> str:
    return name.rpartition(":")[2].casefold()


def _holds(condition: Condition, types: Set[Type]) -> bool:
    if isinstance(condition, Type):
        return condition in types
    parts = (_holds(part, types) for part in condition.parts)
    return all(parts) if condition.operator == "and" else any(parts) != (condition.operator == "not")


def _types(condition: Condition) -> Iterator[Type]:
    if isinstance(condition, Type):
        yield condition
    else:
        for part in condition.parts:
            yield from _types(part)


def _axis(data: Any, budget: Iterator[int]) -> Axis:
    if not isinstance(data, Mapping) or ("root" in data) == ("labels" in data):
        raise ValueError('an axis needs either a "root", or a "name" and "labels"')
    if "root" in data:
        _check_keys(data, "name", "root", "relation")
        type_ = _type(data)
        name = _text(data, "name", type_.root if type_.relation == INSTANCE_OF else f"{type_.relation} {type_.root}")
        return Axis(name, (OTHER, name), (type_,))
    _check_keys(data, "name", "labels")
    labels = data["labels"]
    if not isinstance(labels, list) or not labels or not all(isinstance(label, Mapping) for label in labels):
        raise ValueError('"labels" needs at least one name with its condition')
    names, conditions = [_text(label, "name") for label in labels], []
    if OTHER in names:
        raise ValueError(f'"{OTHER}" is every axis\'s label for all the rest. Remove or rename yours')
    _check_distinct(names, "labels")
    for name, label in zip(names, labels, strict=True):
        try:
            _check_keys(label, "name", "when")
            conditions.append(_condition(label.get("when"), budget))
        except ValueError as error:
            raise ValueError(f"label {name!r}: {error}") from None
    return Axis(_text(data, "name"), (OTHER, *names), tuple(conditions))


def _condition(data: Any, budget: Iterator[int], depth: int = 0) -> Condition:
    # YAML's aliases let a small file stand for a huge or endless tree.
    if depth > MAX_DEPTH or next(budget, None) is None:
        raise ValueError(f"conditions may nest {MAX_DEPTH} deep and have {MAX_TERMS:,} terms in all. Simplify them")
    if isinstance(data, str) and data:
        return Type(data)
    if isinstance(data, Mapping) and "root" in data:
        _check_keys(data, "root", "relation")
        return _type(data)
    if isinstance(data, Mapping) and len(data) == 1:
        [(operator, value)] = data.items()
        parts = value if isinstance(value, list) else [value]
        if operator in ("and", "or", "not") and parts:
            return Combination(operator, tuple(_condition(part, budget, depth + 1) for part in parts))
    raise ValueError(f"a condition must be {_CONDITION_FORM}")


def _type(data: Mapping[str, Any]) -> Type:
    return Type(_text(data, "root"), _text(data, "relation", INSTANCE_OF))


def _text(data: Mapping[str, Any], key: str, default: str | None = None) -> str:
    value = data.get(key, default)
    if not isinstance(value, str) or not value:
        raise ValueError(f'"{key}" needs one text as its value')
    return value


def _check_keys(data: Mapping[str, Any], *keys: str) -> None:
    if unknown := [key for key in data if key not in keys]:
        raise ValueError(f"{unknown[0]!r} is not a key here. Use {', '.join(keys)}")


def _check_distinct(names: list[str], what: str) -> None:
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise ValueError(f"two {what} are called {repeated[0]!r}. Rename or remove one")
