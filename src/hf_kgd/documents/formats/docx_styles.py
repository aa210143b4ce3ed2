"""What a Word file's styles and numbering say of a paragraph or a run."""

import re
from typing import Any

from .archives import number
from .inline import in_font
from .lists import bullet, numeral

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_LEVELS = 9


def child(element: Any, *path: str) -> Any:
    for name in path:
        if element is None:
            break
        element = next(element.iterchildren(W + name), None)
    return element


def value(element: Any, *path: str) -> str | None:
    """None if the element is missing, and "" if it has no value."""
    found = child(element, *path)
    return None if found is None else found.get(W + "val", "")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def settings(properties: Any) -> dict[str, str]:
    """Of a run or a paragraph, by name."""
    found: dict[str, str] = {}
    for one in () if properties is None else properties.iterchildren(W + "*"):
        name = one.tag[len(W) :]
        if name == "numPr":
            found |= settings(one)
        elif name != "rFonts" or one.get(W + "ascii") or one.get(W + "asciiTheme"):
            found[name] = one.get(W + ("ascii" if name == "rFonts" else "val"), "")
    return found


class Styles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {style.get(W + "styleId"): style for style in styles.iterfind(W + "style")}
        self._settings: dict[tuple[str | None, str], dict[str, str]] = {}

    def inherited(self, style_id: str | None, properties: str) -> dict[str, str]:
        """The `rPr` or `pPr` of a style and of those that it is based on."""
        if (style_id, properties) not in self._settings:
            found: dict[str, str] = {}
            for style in reversed(self._chain(style_id)):
                found |= settings(child(style, properties))
                # A style's id is in the writer's language. Its name is not.
                found["name"] = name = value(style, "name") or ""
                if named := re.fullmatch(r"(?i)title|heading (\d)", name):
                    found["level"] = named[1] or "0"
                elif (level := value(style, "pPr", "outlineLvl")) is not None:
                    found["level"] = str(number(level, _LEVELS) + 1)
            self._settings[style_id, properties] = found
        return self._settings[style_id, properties]

    def stresses_first_row(self, table: Any) -> bool:
        look = child(table, "tblPr", "tblLook")
        if look is None or not is_on(look.get(W + "firstRow")):
            return False
        regions = (
            one for style in self._chain(value(table, "tblPr", "tblStyle")) for one in style.iter(W + "tblStylePr")
        )
        return any(region.get(W + "type") == "firstRow" for region in regions)

    def _chain(self, style_id: str | None) -> list[Any]:
        chain: list[Any] = []
        while style_id in self._by_id and style_id and len(chain) < 10:
            chain.append(self._by_id[style_id])
            style_id = value(chain[-1], "basedOn")
        return chain


class Numbering:
    """Counts the numbered paragraphs as Word does. Lists of one definition share their counts."""

    def __init__(self, numbering: Any) -> None:
        def each(name: str) -> list[Any]:
            return [] if numbering is None else numbering.findall(W + name)

        definitions = {one.get(W + "abstractNumId"): one for one in each("abstractNum")}
        linked = {value(one, "styleLink"): one for one in definitions.values()}
        self._lists = {}
        for one in each("num"):
            if (definition := definitions.get(value(one, "abstractNumId"))) is not None:
                link = value(definition, "numStyleLink")
                self._lists[one.get(W + "numId")] = one, linked.get(link, definition) if link else definition
        self._levels: dict[str, dict[int, Any]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        self._restarts: dict[tuple[str, int], int] = {}

    def advance(self, paragraph: dict[str, str]) -> tuple[str, int]:
        """The marker and the depth of the next paragraph, which has these settings."""
        if (list_id := paragraph.get("numId", "0")) not in self._lists:
            return "", 0
        levels = self._levels_of(list_id)
        styled = (at for at, level in levels.items() if value(level, "pStyle") == paragraph.get("pStyle", ""))
        depth = min(number(paragraph.get("ilvl"), next(styled, 0)), _LEVELS - 1)
        counts = self._counts.setdefault(self._lists[list_id][1].get(W + "abstractNumId"), {})
        for at in range(depth + 1):
            if (list_id, at) in self._restarts:
                counts[at] = self._restarts.pop((list_id, at))
            elif at not in counts:
                counts[at] = number(value(levels.get(at), "start"), 0)
            elif at == depth:
                counts[at] += 1
        for at in range(depth + 1, _LEVELS):
            if value(levels.get(at), "lvlRestart") != "0":
                counts.pop(at, None)
        level, pattern = levels.get(depth), (value(levels.get(depth), "lvlText") or "")[:100]
        if level is None or value(level, "numFmt") == "bullet":
            return bullet(in_font(pattern, settings(child(level, "rPr")).get("rFonts"))), depth

        def shown(place: re.Match[str]) -> str:
            style = value(levels.get(at := int(place[1]) - 1), "numFmt") or ""
            numerals = "1" if is_on(value(level, "isLgl")) else _NUMERALS.get(style, "1")
            return "" if style == "none" else numeral(counts.get(at, 1), numerals)

        return " ".join(re.sub(r"%([1-9])", shown, pattern).split()), depth

    def _levels_of(self, list_id: str) -> dict[int, Any]:
        if list_id not in self._levels:
            own, definition = self._lists[list_id]
            levels = [*definition.iter(W + "lvl"), *own.iter(W + "lvl")]
            self._levels[list_id] = {number(level.get(W + "ilvl"), 0) % _LEVELS: level for level in levels}
            for override in own.iter(W + "lvlOverride"):
                if (start := value(override, "startOverride")) is not None:
                    self._restarts[list_id, number(override.get(W + "ilvl"), 0)] = number(start, 1)
        return self._levels[list_id]
