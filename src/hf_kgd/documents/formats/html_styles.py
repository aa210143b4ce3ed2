"""The rules of a style sheet that change what a text says. Word processors export struck and raised text so."""

import re
from collections.abc import Iterable
from typing import Any

ClassRules = dict[tuple[str, str], str]  # declarations by tag, which may be empty, and class

_SELECTOR = re.compile(r"\s*(\w*)\.([\w-]+)\s*")
_MEANINGFUL = re.compile(
    r"text-decoration[^;:]{0,9}:[^;]{0,40}line-through|(?:vertical-align|text-position)\s*:\s*su[pb]"
    r"""|font-family\s*:\s*["']?(?:symbol|wingdings(?: [23])?)\b""",
    re.IGNORECASE,
)


def class_rules(sheets: Iterable[str]) -> ClassRules:
    """
    >>> class_rules(["p { margin: 0 } span.old, a:hover { color: red; text-decoration: line-through }"])
    {('span', 'old'): 'text-decoration: line-through'}
    """
    rules: ClassRules = {}
    for rule in (rule for sheet in sheets for rule in re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--", "", sheet).split("}")):
        selectors, _, body = rule.rpartition("{")
        if declarations := ";".join(_MEANINGFUL.findall(body)[:5]):
            found = map(_SELECTOR.fullmatch, selectors.rpartition(";")[2].split(","))
            rules |= {(one[1].lower(), one[2]): declarations for one in found if one}
    return rules


def apply_classes(page: Any, linked: ClassRules) -> None:
    """Copies the rules into the `style` of each element that they select."""
    own = class_rules(style.text or "" for style in page.iter("style"))
    for element in page.xpath("//*[@class]") if own or linked else ():
        keys = [(tag, name) for name in element.get("class").split() for tag in ("", element.tag)]
        if found := [rules[key] for rules in (own, linked) for key in keys if key in rules]:
            element.set("style", ";".join([element.get("style", ""), *found]))
