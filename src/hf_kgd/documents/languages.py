"""The language of a text and of a document's blocks, by CLD2. In doubt it is English, which costs no download."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import pycld2
import regex

from .formats.blocks import Block

ENGLISH, UNDETERMINED = "en", "und"

# Lengths are in UTF-8 bytes, since a Chinese character says about as much as three letters.
_SHORTEST_BLOCK = 80  # that is identified alone
_LONG_CELL, _SAMPLE = 40, 20_000
_QUOTED_SHARE, _LONGEST_QUOTATION = 0.15, 3000  # An English document may hold this much of other languages.
# Latin is nearly always a placeholder text or the names of species, and Klingon and Pig Latin are mistakes.
_NO_LANGUAGE = ("un", "la", "tlh", "zzp")
_CODES = {"iw": "he", "jw": "jv", "sr-ME": "sr", "zh-Hant": "zh"}  # CLD2's that are not ISO 639-1
_ONLY_ENGLISH = frozenset(("the", "and", "with", "you", "that", "this", "then", "from", "does", "did", "what", "how"))
_IN_NAMES = frozenset(("al", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "el", "la", "van", "von"))
_ENOUGH_WORDS = 8  # in lower case, to show that a text is more than names
_ADDRESS = re.compile(r"(?<![!-~])(?=[!-~]*[@/\\_=])[!-~]+")  # or a path, or a name in code
_INDENTED_PARAGRAPH = re.compile(r"^[^={}<>\n]{200,}$", re.MULTILINE)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_OTHER_SCRIPT = regex.compile(r"[^\p{Latin}\p{Common}\p{M}]")  # Mathematical letters and the micro sign are common.
_CAPITALISED = r"\b(?!\p{Latin})\p{Lu}[\p{Ll}\p{M}]+"
_FULL_NAME = regex.compile(rf"{_CAPITALISED}(?:[ -]{_CAPITALISED})+")  # in Cyrillic or Greek, which have no title case


def identify(text: str) -> str | None:
    """An ISO 639 code, or `None` if the text does not show its language, as names, figures and code do not.

    >>> [identify(text) for text in ("It opens at ten.", "Le musée ouvre à dix heures.", "几点开门", "Léa Dupont")]
    ['en', 'fr', 'zh', None]
    """
    text = _without_quoted_names(text[:_SAMPLE])
    language = _detect(text)
    if language == ENGLISH and text.isascii():  # the usual case, and the quickest
        return language
    words = _WORD.findall(_ADDRESS.sub(" ", text.lower() if text.isupper() else text))
    other_scripts = " ".join(filter(_OTHER_SCRIPT.match, words))
    if 3 * _size(other_scripts) > _size(" ".join(words)) and _size(other_scripts) > 4:
        return language if language not in (ENGLISH, None) else _detect(other_scripts, guess=True) or UNDETERMINED
    if language == ENGLISH or 15 * sum(word in _ONLY_ENGLISH for word in words) > len(words):
        return ENGLISH
    common = [*dict.fromkeys(word for word in words if word.islower() and word not in _IN_NAMES)]
    if len(common) < min(len({*words}) / 5, _ENOUGH_WORDS) or _detect(" ".join(common), guess=True) == ENGLISH:
        return None
    # Foreign names in a sentence make CLD2 unsure of it.
    return language or (_detect(" ".join(common)) if len(common) >= _ENOUGH_WORDS / 2 else None)


def seems_foreign(text: str) -> bool:
    """By a guess, for a line that is too short for `identify`. It errs on English keywords too.

    >>> identify("Onde ela mora?"), seems_foreign("Onde ela mora?"), seems_foreign("Where does she live?")
    (None, True, False)
    """
    return _detect(text, guess=True) not in (ENGLISH, None)


def block_languages(blocks: Sequence[Block]) -> list[str]:
    """A block that is too short to tell has the language of its section, or else of the document."""
    texts = [*map(_running_text, blocks)]
    found = [
        identify(text) if block.kind != "row" and _size(text) >= _SHORTEST_BLOCK else None
        for block, text in zip(blocks, texts, strict=True)
    ]
    sizes = Counter[str]()
    for language, text in zip(found, texts, strict=True):
        sizes.update({language: _size(text)} if language else {})
    rest = [(block, text) for block, text, language in zip(blocks, texts, found, strict=True) if not language]
    if language := _identify_together(rest):
        sizes[language] += sum(_size(text) for _, text in rest)
    if sizes.total() - sizes[ENGLISH] <= min(_QUOTED_SHARE * sizes.total(), _LONGEST_QUOTATION):
        return [ENGLISH] * len(blocks)

    sections = [*accumulate(block.kind == "heading" for block in blocks)]
    by_section = {number: Counter[str]() for number in sections}
    for number, own, text in zip(sections, found, texts, strict=True):
        by_section[number].update({own: _size(text)} if own else {})
    usual = language if language not in (ENGLISH, None) else _commonest(sizes)
    return [own or _commonest(by_section[number]) or usual for number, own in zip(sections, found, strict=True)]


def _without_quoted_names(text: str) -> str:
    """Names in another script than all the other words. Their letters take two bytes, and would outweigh those."""
    if text.isascii():
        return text
    rest = _FULL_NAME.sub(" ", text)
    words = _WORD.findall(rest)
    return rest if words and not any(map(_OTHER_SCRIPT.match, words)) else text


def _running_text(block: Block) -> str:
    """Code has no language. But Markdown also takes an indented paragraph for code."""
    text = block.text()
    return text if block.kind != "code" else "\n".join(_INDENTED_PARAGRAPH.findall(text))


def _identify_together(blocks: Sequence[tuple[Block, str]]) -> str | None:
    """A table's cells are often names. They count if they are running text, or if the columns' names agree."""
    columns = dict.fromkeys(text[start:end].lower() for block, text in blocks for start, end, _, _ in block.cells)
    of_columns = _detect(" ".join(columns)[:_SAMPLE], guess=True)
    if of_columns not in (ENGLISH, None) and of_columns == _detect(" ".join(text for _, text in blocks)[:_SAMPLE]):
        return of_columns
    cells = (text[start:end] for block, text in blocks for _, _, start, end in block.cells)
    texts = [text for block, text in blocks if not block.cells] + [own for own in cells if _size(own) >= _LONG_CELL]
    return identify("\n".join(texts))


def _detect(text: str, guess: bool = False) -> str | None:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u0301", "")  # Russian's marks of stress mislead it.
    if not text.isprintable():  # It refuses control characters.
        text = "".join(filter(str.isprintable, " ".join(text.split())))
    is_reliable, _, [(_, code, _, _), *_] = pycld2.detect(text, isPlainText=True, bestEffort=guess)
    if code in _NO_LANGUAGE or code.startswith("xx") or not (is_reliable or guess):
        return None
    return _CODES.get(code, code)


def _commonest(sizes: Counter[str]) -> str:
    return max(sizes, key=sizes.__getitem__, default="")


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
