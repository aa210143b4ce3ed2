"""Text as the words and stems that BM25 matches."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

from ...models.skt.words import FUNCTION_WORDS

STEMMER_VERSION = Stemmer.version()
WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"(?<![\w-])([^\W\d_]+)-([^\W\d_]+)(?![\w-])")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def content_words(text: str) -> list[str]:
    """In lower case and without accents. A compound also counts as one word, and an acronym is no function word.

    >>> content_words("Tell us about Wi-Fi in US cafés")
    ['wi', 'fi', 'us', 'cafes', 'wifi']
    """
    text = text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    has_acronyms = not text.isupper() or " " not in text
    words = WORD.findall(text) + ([*map("".join, _COMPOUND.findall(text))] if "-" in text else [])
    return [
        lower
        for word in words
        if (lower := word.casefold()) not in FUNCTION_WORDS or (has_acronyms and len(word) > 1 and word.isupper())
    ]


def terms(text: str) -> list[str]:
    """
    >>> terms("Who was building the towers?")
    ['build', 'tower']
    """
    return [*map(stem, content_words(text))]


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    return Stemmer.Stemmer("english", 0).stemWord(word)  # Threads must not share a stemmer.
