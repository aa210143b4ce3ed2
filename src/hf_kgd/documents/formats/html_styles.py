"""The rules of a style sheet that change what a text says. Word processors export struck and raised text so."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

STRUCK = r"text-decoration[^;:]{0,9}:[^;]{0,40}line-through"

# Each selector's steps and its declarations, under one name of its last step. A name is a tag, a .class or an #id.
StyleRules = dict[str, list[tuple[list[set[str]], str]]]

_NAME = re.compile(r"[.#]?[\w-]+")
_SELECTOR = re.compile(r"[\w.#>\s-]{1,200}")
_MEANINGFUL = re.compile(
    rf"{STRUCK}|(?:vertical-align|text-position)\s*:\s*su[pb]|list-style(?:-type)?\s*:\s*(?:lower|upper)-\w+"
    r"""|font-family\s*:\s*["']?(?:symbol|wingdings(?: [23])?)\b""",
    re.IGNORECASE,
)
_MOST_RULES = 100  # for one name, since each is tried on all the elements that have it


def style_rules(sheets: Iterable[str]) -> StyleRules:
    """
    >>> style_rules(["p { margin: 0 } li .old, a:hover { color: red; text-decoration: line-through }"])
    {'.old': [([{'li'}, {'.old'}], 'text-decoration: line-through')]}
    """
    rules: StyleRules = {}
    for rule in (rule for sheet in sheets for rule in re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--", "", sheet).split("}")):
        selectors, _, body = rule.rpartition("{")
        if declarations := ";".join(_MEANINGFUL.findall(body)[:5]):
            for selector in filter(_SELECTOR.fullmatch, map(str.strip, selectors.rpartition(";")[2].split(","))):
                if steps := [names for step in re.split(r"[\s>]+", selector) if (names := _step(step))]:
                    rules.setdefault(min(steps[-1]), []).append((steps, declarations))
    return rules


def apply_styles(page: Any, linked: StyleRules) -> None:
    """Copies the rules into the `style` of each element that they select."""
    own = style_rules(style.text or "" for style in page.iter("style"))
    for element in page.iter("*") if own or linked else ():
        rules = (sheet.get(name, [])[:_MOST_RULES] for name in _names(element) for sheet in (own, linked))
        if found := [declarations for steps, declarations in chain(*rules) if _selects(steps, element)]:
            element.set("style", ";".join([element.get("style", ""), *found]))


def _step(selector: str) -> set[str]:
    return {name if name[0] in ".#" else name.lower() for name in _NAME.findall(selector)}


def _names(element: Any) -> set[str]:
    return {element.tag, f"#{element.get('id', '')}", *(f".{name}" for name in element.get("class", "").split())}


def _selects(steps: list[set[str]], element: Any) -> bool:
    around = map(_names, element.iterancestors())  # Each outer step goes on from where the last one matched.
    return steps[-1] <= _names(element) and all(any(step <= names for names in around) for step in steps[-2::-1])
