"""The few lines that ask nothing of the documents' content: greetings, thanks, "tell me more"."""

import re
from pathlib import Path
from typing import NamedTuple

import yaml

_TABLE = yaml.safe_load(Path(__file__).with_name("intents.yaml").read_bytes())
_ENGLISH, _OTHER = (
    {phrase: name for name, entry in _TABLE.items() for phrase in entry.get(key, ())}
    for key in ("phrases", "translations")
)
_INTENTS = _OTHER | _ENGLISH
_ACRONYM = re.compile(r"\b(?!OK\b)[A-Z]{2,3}\b")
_PHRASE = re.compile("|".join(f"{re.escape(phrase)} " for phrase in sorted(_INTENTS, key=len, reverse=True)))


class Intent(NamedTuple):
    name: str
    reply: str | None  # `None` if the documents must give it


def intent_of(line: str, multilingual: bool = False) -> Intent | None:
    """
    >>> [intent_of(line).name for line in ("OK, thanks a lot!", "Can you tell me more about that?", "?!")]
    ['thanks', 'more', 'nod']
    >>> intent_of("Thanks. Who can help?")
    >>> intent_of("Bonjour"), intent_of("Bonjour", multilingual=True).name
    (None, 'greeting')
    """
    words = "".join(f"{word} " for word in re.findall(r"[^\W_]+(?:'\w+)?", line.casefold().replace("\u2019", "'")))
    phrases = _PHRASE.findall(words)
    if "".join(phrases) != words or (_ACRONYM.search(line) and not line.isupper()):
        return None
    if not multilingual and any(phrase.strip() not in _ENGLISH for phrase in phrases):
        return None
    names = {_INTENTS[phrase.strip()] for phrase in phrases} or {"nod"}
    name = next(name for name in _TABLE if name in names)
    return None if name == "padding" else Intent(name, _TABLE[name].get("reply"))
