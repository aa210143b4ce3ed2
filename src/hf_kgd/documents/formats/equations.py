"""MathML and Office's equations on one line, as people type them: (a+b)/2, x^2, √(x+1)."""

import re
from typing import Any

from .inline import Formula

OFFICE_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

_ATOM = re.compile(r"[\d.,]+|[^\W\d]+|\W|\([^()]*\)")
_SIGNED = re.compile(r"[-+\u2212]\d+")
_INVISIBLE_OPERATORS = str.maketrans({"\u2061": " ", "\u2062": None, "\u2063": ",", "\u2064": " "})
_LIMITS = {"msub": "_", "munder": "_", "msup": "^", "mover": "^", "msubsup": "_^", "munderover": "_^"}


def mathml_text(element: Any) -> Formula:
    return Formula(" ".join(_mathml(element).translate(_INVISIBLE_OPERATORS).split()))


def office_math_text(element: Any) -> Formula:
    return Formula(" ".join(_office(element).translate(_INVISIBLE_OPERATORS).split()))


def _mathml(element: Any) -> str:
    name = _name(element)
    if name in ("annotation", "annotation-xml", "mphantom", "") or "strike" in element.get("notation", ""):
        return ""
    if not len(element):
        text = (element.text or "").strip()
        return f" {text} " if name in ("mtext", "mspace") or (len(text) > 1 and text.isalpha()) else text
    children = [_mathml(child) for child in element]
    first, second, *_ = *children, ""
    if name == "mfrac":
        return fraction(first, second, has_bar=not re.fullmatch(r"0[a-z]*", element.get("linethickness", "")))
    if name in _LIMITS:
        return _scripts(first, dict(zip(_LIMITS[name], children[1:], strict=False)))
    if name in ("msqrt", "mroot"):
        return _root(first, second) if name == "mroot" else _root(_sequence(children), "")
    if name == "mfenced":
        return element.get("open", "(") + element.get("separators", ",")[:1].join(children) + element.get("close", ")")
    if name in ("mtable", "mtr"):
        return ("; " if name == "mtable" else " ").join(children)
    return _sequence(children)


def _office(element: Any) -> str:
    def child(name: str) -> str:
        found = element.find(OFFICE_MATH + name)
        return "" if found is None else _office(found)

    def setting(key: str, default: str) -> str:
        found = element.find(f"{OFFICE_MATH}{name}Pr/{OFFICE_MATH}{key}")
        return default if found is None else found.get(OFFICE_MATH + "val", "")

    name = _name(element)
    if name == "t":
        return element.text or ""
    if name in ("del", "moveFrom") or name.endswith("Pr") or (name == "r" and _is_struck(element)):
        return ""
    if name == "f":
        return fraction(child("num"), child("den"), has_bar=setting("type", "") != "noBar")
    if name in ("sSub", "sSup", "sSubSup"):
        return _scripts(child("e"), {"_": child("sub"), "^": child("sup")})
    if name == "sPre":
        return _scripts("", {"_": child("sub"), "^": child("sup")}) + child("e")
    if name in ("limLow", "limUpp"):
        return _scripts(child("e"), {"_" if name == "limLow" else "^": child("lim")})
    if name == "nary":
        return _scripts(setting("chr", "∫"), {"_": child("sub"), "^": child("sup")}) + f" {child('e')}"
    if name == "rad":
        return _root(child("e"), child("deg"))
    if name == "func":
        return f" {child('fName')} {child('e')} "
    if name in ("acc", "bar"):
        return _grouped(child("e")) + setting("chr", "\u0302" if name == "acc" else "\u0305")
    children = [_office(one) for one in element if not _name(one).endswith("Pr")]
    if name == "d":
        return setting("begChr", "(") + setting("sepChr", "|").join(children) + setting("endChr", ")")
    if name in ("m", "eqArr", "oMathPara", "mr"):
        return (" " if name == "mr" else "; ").join(children)
    return _sequence(children)


def _is_struck(run: Any) -> bool:
    marks = (*run.iterfind("{*}rPr/{*}strike"), *run.iterfind("{*}rPr/{*}dstrike"))
    return any(not {"0", "false", "off"} & {*mark.attrib.values()} for mark in marks)


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2] if isinstance(element.tag, str) else ""


def _sequence(pieces: list[str]) -> str:
    """A space parts a fraction or a power from its neighbours, so that 1 1/2 is not 11/2."""
    spaced, last = [], ""
    for piece in filter(None, pieces):
        is_parted = isinstance(piece, Formula) or isinstance(last, Formula)
        spaced.append(f" {piece}" if is_parted and last[-1:].isalnum() and piece[0].isalnum() else piece)
        last = piece
    return last if len(spaced) == 1 else "".join(spaced)


def _grouped(text: str) -> str:
    text = text.strip()
    return text if not text or _ATOM.fullmatch(text) else f"({text})"


def fraction(top: str, bottom: str, has_bar: bool = True) -> str:
    return Formula(f"{_grouped(top)}/{_grouped(bottom)}" if has_bar else f"{top} over {bottom}")


def _scripts(base: str, scripts: dict[str, str]) -> str:
    marks = (sign + (text if _SIGNED.fullmatch(text) else _grouped(text)) for sign, text in scripts.items() if text)
    base = _grouped(base) if re.search(r".[-+\u2212/]", base) else base.strip()
    return Formula(base + "".join(marks))


def _root(radicand: str, degree: str) -> str:
    return Formula(f"{_grouped(radicand)}^(1/{_grouped(degree)})" if degree else f"√{_grouped(radicand)}")
