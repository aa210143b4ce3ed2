"""Whether a line in bold is a heading or a statement. A heading cannot be an answer, so in doubt it is none."""

import re

from ..scripts import COLONS, OTHER_FULL_STOPS, QUESTION_MARKS, rough_words

FINITE_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|do|does|must|shall|should|will|can|cannot|not|never|please)\b|n['\u2019]t\b",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?:(?:\d{1,2}(?:\.\d+)*|[A-Z](?=[.)])|[IVX]+(?=\.))[.)]?|\w+ (?:\d{1,2}|[IVX]+)[.:]?)(?: |\Z)")
_TOPIC = re.compile(r"(?:How|What|Why|When|Where|Who|Which|About|\w{3,}ing)\b")
_VALUE = re.compile(r"[^\d:]+: \S|.*[@%$€£]")
# A notice needs no verb: "Cash only", "Closed on Sundays".
_NOTICE = re.compile(
    r"\Ano |\w (?:only|free|allowed|permitted|prohibited|forbidden|banned|included|closed|cancell?ed|welcome|daily)\Z"
    r"|\w (?:on|in|at|by|from|until|before|after|every) (?:noon|midnight|week(?:day|end)s?"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august|september"
    r"|october|november|december)\b",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


def is_statement(line: str) -> bool:
    return bool(FINITE_VERB.search(line) or _NOTICE.search(line)) and not line.startswith(("How ", "What ", "Why "))


def is_title(line: str) -> bool:
    """
    >>> [is_title(line) for line in ("Opening hours", "2.1 Terms of the lease", "How to apply for a permit")]
    [True, True, True]
    >>> [is_title(line) for line in ("Entries close on 9 May", "Total: 420", "DO NOT ENTER", "Dogs stay in the yard")]
    [False, False, False, False]
    """
    if not line or len(line) > 100 or "\n" in line or line.endswith((*".,;!", *COLONS, *OTHER_FULL_STOPS)):
        return False
    numbered = _NUMBERED.match(line)
    text = line[numbered.end() :] if numbered else line
    if text.endswith(QUESTION_MARKS):
        return True
    if re.search(r"\b\d", _YEAR.sub("", text)) or (not numbered and _VALUE.match(text)):
        return False
    if is_statement(text):
        return False
    words = [word.strip() for word in rough_words(text)]
    is_capitalised = not text.isupper() and not any(word.islower() and len(word) > 4 for word in words)
    is_short = len(words) <= (5 if numbered or text.isupper() else 3)
    return is_short or bool(_TOPIC.match(text)) or (is_capitalised and 2 * sum(map(str.islower, words)) < len(words))
