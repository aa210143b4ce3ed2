"""Where sentences start in a line of prose: sentencex's boundaries, without those that are known to be wrong."""

import re
from collections.abc import Iterator

import regex
from sentencex import get_sentence_boundaries

from .languages import ENGLISH

MAX_SENTENCE_LENGTH = 600

_WINDOW = 5000  # characters that the splitter gets at once: its time grows faster than its input
_PART = re.compile(rf".{{{MAX_SENTENCE_LENGTH // 3},{MAX_SENTENCE_LENGTH - 1}}}[;:,] |.{{1,{MAX_SENTENCE_LENGTH}}}\s")
_ITEM_NUMBER = re.compile(r"(?:(?:Article|Clause|Section|Step|§) )?\(?(?:\d{1,3}(?:\.\d+)*|[A-Za-z]|[ivx]+|[IVX]+)\. ")
# The splitter cuts `./build` and `compare.R`. Only a stop between two words may lack its space.
_INSIDE_VALUE = re.compile(r"(?<=[!-~])(?!(?<=[\w)\"][.!?])[A-Z](?:[a-z]|['\s][a-z]))[!-~]|(?<=\s\.\s)[a-z]")

# Its rules for other languages know fewer abbreviations, and end a sentence with a quotation inside it.
_GOES_ON = regex.compile(
    r"""(?<=\.\s*)(?!\p{Georgian})\p{Ll}(?!\S*[\p{Lu}\d])  # a word in lower case, but for a name such as iPhone
    | (?<=(?:^|[\s.(-])[\p{Lu}\p{Arabic}]\.\s*)  # after an initial
    | (?<=(?:^|[\s(])(?:Dr|Prof|Mme|Mr|Mrs|St|Sra?|Nr|डॉ)\.\s*)
    | (?<=[\u300d\u300f])[とっ]  # Japanese for "he said", after the closing bracket
    | \s*[\u00bb,;:)\u3001\uff0c\uff09]""",
    regex.VERBOSE,
)
_AFTER_ORDINAL = re.compile(r"(?:^|[\s(\u2013-])\d{1,2}\.\s*\Z")
_ORDINALS_HAVE_STOPS = ("de", "lb", "da", "no", "nn", "is", "tr")  # and a capital may follow, as in "19. Jahrhundert"
# Thai and Lao have no full stop. A space ends a sentence, but also a clause or a name.
_THAI_SENTENCE = regex.compile(r"\G.{25,}?[\p{Thai}\p{Lao}](?<![ๆฯ]) (?=[\p{Thai}\p{Lao}]{6}.{6})")
_CLAUSES = regex.compile(rf".{{{MAX_SENTENCE_LENGTH // 3},{MAX_SENTENCE_LENGTH - 1}}}[\u060c\u061b\u3001\uff0c\uff1b]")


def sentence_starts(line: str, language: str) -> list[int]:
    """Where each sentence but the first starts.

    >>> sentence_starts("Es ist aus dem 19. Jahrhundert. Es ist alt.", "de"), sentence_starts("十点开门。免费。", "zh")
    ([32], [5])
    """
    starts = [start for start in _splitter_starts(line, language) if not _INSIDE_VALUE.match(line, start)]
    if starts and _ITEM_NUMBER.fullmatch(line, 0, starts[0]):
        del starts[0]
    if language == ENGLISH:
        return starts
    if language in ("th", "lo"):  # A stop there marks an abbreviation.
        return [sentence.end() for sentence in _THAI_SENTENCE.finditer(line)]
    if language in _ORDINALS_HAVE_STOPS:
        starts = [start for start in starts if not _AFTER_ORDINAL.search(line, max(start - 6, 0), start)]
    return [start for start in starts if not _GOES_ON.match(line, start)]


def part_end(text: str, start: int, end: int, language: str) -> int:
    """Where the first part of a sentence that is too long ends: after a clause, or else after a word."""
    part = (language != ENGLISH and _CLAUSES.match(text, start, end)) or _PART.match(text, start, end)
    return part.end() if part else start + MAX_SENTENCE_LENGTH


def _splitter_starts(line: str, language: str) -> Iterator[int]:
    done = 0
    while done < len(line):
        found = get_sentence_boundaries(language, line[done : done + _WINDOW])[1:]
        starts = [done + sentence["start_index"] for sentence in found]
        if done + _WINDOW >= len(line):
            yield from starts
            return
        # The last ones were judged without what follows them.
        starts = [start for start in starts if done < start < done + _WINDOW - MAX_SENTENCE_LENGTH]
        yield from starts
        done = starts[-1] if starts else done + _WINDOW - 2 * MAX_SENTENCE_LENGTH
