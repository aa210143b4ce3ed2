"""The stock phrases that a fine-tuned generator may put around its source, such as a greeting or a sign-off."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SENTENCE_END = re.compile(r"[.!?\u2026]\W*$|[^\w\s,;:'\"()\u2013\u2014-]\s*$")  # a stop, or an emoji


class Framed(NamedTuple):
    """A reply in three parts, which join to give it back."""

    opening: str
    body: str
    closing: str


class Style(NamedTuple):
    openings: Sequence[str] = ()
    closings: Sequence[str] = ()

    def readings(self, reply: str) -> list[Framed]:
        """Every way to take phrases off the reply's ends, from none to the most. Each phrase is taken once.

        >>> [framed.body for framed in Style(["Ahoy!"], ["Bye."]).readings("Ahoy! It snows. Bye.")]
        ['Ahoy! It snows. Bye.', 'Ahoy! It snows.', 'It snows. Bye.', 'It snows.']
        """
        starts = sorted({*_phrase_ends(reply, self.openings)})
        lengths = sorted({*_phrase_ends(reply[::-1], [phrase[::-1] for phrase in self.closings])})
        cuts = [(start, len(reply) - length) for start in starts for length in lengths if start + length <= len(reply)]
        return [Framed(reply[:start], reply[start:end], reply[end:]) for start, end in cuts]


NO_STYLE = Style()


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text))


def _phrase_ends(text: str, phrases: Sequence[str], start: int = 0) -> Iterator[int]:
    """Where each run of the phrases at the text's start ends, with the space after it."""
    yield start
    for phrase in filter(str.strip, phrases):
        words = r"\s+".join(map(re.escape, phrase.split()))
        if found := re.compile(rf"{words}(?:(?<!\w)|(?!\w))\s*").match(text, start):
            yield from _phrase_ends(text, [other for other in phrases if other != phrase], found.end())
