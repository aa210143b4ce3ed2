"""Word-level views of English text. They need no model, and nothing that a checkpoint's user might lack."""

import re
from collections.abc import Iterable
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_NAME_OR_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_SENTENCE_OPENING = re.compile(r"(?:^|[.!?:]\s)\W*$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|ly|(?<!s)s|e)$")
_STEM_LENGTH = 6
_ORDER = re.compile(
    r"(?:Please|Do not|Don't|Never|Always)\b|(?P<verb>[A-Z][a-z]+)(?<!ing)(?<!ed)(?<!ly)(?<![^s]s) "
    r"(?:the|an?|your|this|it|them|us|all|any|each|only|to|for|with|in|on|out|up|sure)\b"
)


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _word_set(
    """a about actually again ah all also am an and another any anything are as at be because been being but by can
    continue cool could d did didn do does doesn don else explain for from further get go good got great had has have
    he hello her here hers hey hi him his hmm how i if in interesting into is isn it its just know ll m many me more
    much my nice no not now of oh ok okay on or other our out please re really s say she should so some something sure
    t tell than thank thanks that the their them then there these they this those to too up us ve very was wasn we well
    were what when where which who whom whose why will with would wow yeah yes you your"""
)
_NUMBER_WORDS = _word_set(
    """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
    nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion"""
)
_COMMON_OPENERS = _word_set(
    """absolutely after although apparently before both definitely during each even every haha however like maybe most
    not often once one only people probably right since sometimes sorry sounds though today true typically usually
    while yep yup"""
)

ASKS_FOR_MORE = re.compile(
    r"\b(?:(?:tell|say|know|hear|learn)(?: me| us)?(?: a (?:bit|little))?(?: some)? more|(?:what|anything|something)"
    r" else|(?:go on|keep going|carry on|and then)(?:\W+please)?\W*$|what (?:happened )?next)"
    r"|^\W*(?:please )?(?:more|continue)\b(?! than)",
    re.IGNORECASE,
)
ASKS = re.compile(r"\?|^\W*(?:wh(?:at|en|ere|ich|o|om|ose|y)|how)\b", re.IGNORECASE)
ASKS_WHEN = re.compile(r"\bwhen\b|\b(?:what|which) (?:year|date|day|month|century|decade|time)\b", re.IGNORECASE)
ASKS_HOW_MANY = re.compile(r"\bhow (?:many|much|long|old|far|tall|high|big|large|often|deep)\b|percent", re.IGNORECASE)
HAS_DATE = re.compile(
    r"\b(?:1\d{3}|20\d\d)s?\b|\d\s?(?:BC|AD|[ap]\.?m\b)|\d:\d\d|\bcentur|\b(?:January|February|March|April|May|June|July"
    r"|August|September|October|November|December|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
)
ASKS_WHY = re.compile(r"\bwhy\b|\bhow come\b", re.IGNORECASE)
HAS_REASON = re.compile(r"\b(?:because|so that|due to|owing to|in order to|as a result|reason)\b", re.IGNORECASE)
HAS_NUMBER = re.compile(rf"\d|\b(?:{'|'.join(sorted(_NUMBER_WORDS))})\b", re.IGNORECASE)
POINTS_BACK = re.compile(r"\b(?:it|its|he|him|his|she|her|they|them|their|th(?:at|is|ere|ese|ose))\b", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def stems(text: str) -> tuple[str, ...]:
    """The rough stems of the words that carry content, in order.

    >>> stems("When were the lenses polished?"), stems("She polishes a lamp.")
    (('lens', 'polish'), ('polish', 'lamp'))
    """
    words = _WORD.findall(text.casefold())
    return tuple(_ENDING.sub("", word)[:_STEM_LENGTH] for word in words if word not in FUNCTION_WORDS)


def is_statement(text: str) -> bool:
    """Whether a text looks like a whole sentence that states something. In doubt it does not.

    >>> [is_statement(text) for text in ("Ada built the lamp.", "In the north it snows.", "Press the button.", "Lamps")]
    [True, True, False, False]
    """
    text = text.strip()
    if (
        not text[:1].isalnum()
        or text[0].islower()
        or not text.endswith((".", "!", '."', ".)"))
        or len(text.split()) < 3
    ):
        return False
    order = _ORDER.match(text)
    return not order or (order["verb"] or "").lower() in FUNCTION_WORDS | _COMMON_OPENERS


def unsupported(reply: str, evidence: Iterable[str]) -> list[str]:
    """The names and numbers of `reply` that no text of `evidence` holds.

    >>> unsupported("Yes, Ada built it in 1890 with Tom.", ["It was built by Ada in 1889."])
    ['1890', 'Tom']
    """
    known = {_spelling(word) for text in evidence for word in _NAME_OR_NUMBER.findall(text)}
    invented = []
    for match in _NAME_OR_NUMBER.finditer(reply):
        word, lower = match.group(), match.group().casefold()
        is_opener = (lower in FUNCTION_WORDS or lower in _COMMON_OPENERS) and (
            word == "I" or _SENTENCE_OPENING.search(reply, 0, match.start())
        )
        is_fact = word[0].isdigit() or lower in _NUMBER_WORDS or (word[0].isupper() and not is_opener)
        if is_fact and _spelling(word) not in known:
            invented.append(word)
    return invented


def _spelling(word: str) -> str:
    return word.casefold().replace(",", "").removesuffix("s")
