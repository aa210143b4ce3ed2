"""What differs between writing systems: their punctuation, and whether spaces part their words."""

import regex

QUESTION_MARKS = ("?", "\uff1f", "\u061f", "\u037e")  # Latin, Chinese and Japanese, Arabic, Greek
COLONS = (":", "\uff1a")
# Chinese and Japanese, Devanagari, Urdu, Armenian, Ethiopic, Burmese, Khmer
OTHER_FULL_STOPS = ("\u3002", "\uff0e", "\uff01", "\u0964", "\u06d4", "\u0589", "\u1362", "\u104b", "\u17d4")
STOPS = (".", "!", *QUESTION_MARKS, *OTHER_FULL_STOPS)

# Classes of characters, for `regex`
IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc"
SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = IDEOGRAPHIC + SOUTHEAST_ASIAN

_WORD = regex.compile(rf"(?:[{IDEOGRAPHIC}]{{1,2}}|[{SOUTHEAST_ASIAN}]{{1,5}}|[^\s{UNSPACED}]+)\s*")
_CASELESS = regex.compile(r"\p{Lo}")
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_WIDE = regex.compile(rf"[{IDEOGRAPHIC}\p{{Hangul}}\u3000-\u303f\uff01-\uff60]")
_FULL_WIDTH = regex.compile(rf"[{IDEOGRAPHIC}\u3001-\u303f\uff01-\uff60]{{2}}")


def rough_words(text: str) -> list[str]:
    """For counting. Each has the space after it, and a script without spaces is cut at a word's usual length.

    >>> rough_words("It is 十点开门")
    ['It ', 'is ', '十点', '开门']
    """
    return _WORD.findall(text)


def has_unspaced_words(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED.search(text))


def is_caseless(text: str) -> bool:
    """Whether it is mostly in a script without capitals, where no letter shows that a sentence goes on."""
    return not text.isascii() and 2 * len(_CASELESS.findall(text)) > sum(map(str.isalpha, text))


def width(text: str) -> int:
    """In a terminal's columns, of which a Chinese, Japanese or Korean character takes two."""
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def join_without_space(before: str, after: str) -> bool:
    """Whether a line break between the two stands for nothing, as it does in Chinese and Japanese."""
    return not before[-1:].isascii() and bool(_FULL_WIDTH.match(before[-1:] + after[:1]))
