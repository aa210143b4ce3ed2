"""The terms of text that is not English: fragments of its words, which need no stemmer and no dictionary.

So a question matches without its language being known, which a few words seldom show.
"""

import unicodedata

import regex

from ...documents.scripts import IDEOGRAPHIC, SOUTHEAST_ASIAN

# No English term has these marks, so the two kinds share one table and never match each other.
_PREFIX, _NGRAM = "\u00b7", "\u00a8"
_NGRAM_WEIGHT = 0.4  # A word has two or three.
_PREFIX_LENGTHS = (4, 7)
_RUN = regex.compile(
    rf"""(?V1)(?P<ideographs>[{IDEOGRAPHIC}]+) | (?P<hangul>\p{{Hangul}}+) | (?P<number>\d+)
    | (?P<unspaced>[[{SOUTHEAST_ASIAN}]&&[\p{{L}}\p{{M}}]]+) | (?P<abjad>[[\p{{Arabic}}\p{{Hebrew}}]&&\p{{L}}]+)
    | [[\p{{L}}\p{{M}}]--[{IDEOGRAPHIC}{SOUTHEAST_ASIAN}\p{{Hangul}}\p{{Arabic}}\p{{Hebrew}}]]+""",
    regex.VERBOSE,
)
_HAN = regex.compile(r"\p{Han}")
# Accents, the vowel points of Hebrew and Arabic, Arabic's stretching, and joiners: people type words without them.
_OPTIONAL = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u0640\p{Cf}]")
_VARIANTS = str.maketrans("\u0649\u06cc\u06a9\u0629\u0131", "\u064a\u064a\u0643\u0647i")  # as keyboards differ


def fragments(text: str) -> list[str]:
    """A word's first letters stand for its stem. N-grams serve where words are not spaced, or take prefixes.

    >>> [[term[1:] for term in fragments(text)] for text in ("Le Musée fermera", "十点开", "والمتحف")]
    [['le', 'muse', 'ferm', 'fermera'], ['十点', '点开', '十', '点', '开'], ['وال', 'الم', 'لمت', 'متح', 'تحف']]
    """
    text = _OPTIONAL.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_VARIANTS)
    found = list[str]()
    for run in _RUN.finditer(unicodedata.normalize("NFC", text)):
        word = run[0]
        match run.lastgroup:
            case "number":
                found.append(_PREFIX + "".join(str(unicodedata.digit(digit, 0)) for digit in word))
            case "ideographs":  # Many words are one character.
                found += _ngrams(word, 2) + [_NGRAM + own for own in _HAN.findall(word) if len(word) > 1]
            case "hangul":  # So is many a noun before its particle.
                found += _ngrams(word, 2) + [_NGRAM + word[0]] * (len(word) > 1)
            case "unspaced" | "abjad":
                found += _ngrams(word, 3)
            case _:
                shortest, longer = _PREFIX_LENGTHS
                found += [_PREFIX + word[:shortest]] + [_PREFIX + word[:longer]] * (len(word) >= longer)
    return found


def weight(term: str) -> float:
    """The share of a word that a term stands for."""
    return _NGRAM_WEIGHT if term.startswith(_NGRAM) else 1.0


def _ngrams(word: str, length: int) -> list[str]:
    return [_NGRAM + word[start : start + length] for start in range(max(len(word) - length + 1, 1))]
