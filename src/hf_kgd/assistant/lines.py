"""What kind of line a user typed."""

import re
from enum import Enum, auto

from ..models.skt.words import ASKS_FOR_MORE, stems

_MAX_FOLLOW_UP_WORDS = 14

_COURTESIES = {
    r"(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?": "Hello! Ask me about {documents}.",
    r"(?:(?:ok|okay|great|cool|nice|no)\W+)?(?:thanks|thank you|cheers)(?: a lot| (?:so|very) much)?": (
        "You're welcome."
    ),
    r"(?:thanks|thank you)(?: for (?:your|the) help|\W+(?:that|this|you)[\w' ]{1,30})": "You're welcome.",
    r"(?:no\W+)?that(?:'s| is) (?:wrong|not (?:right|it|what I (?:asked|meant)))": "Sorry. Try asking in other words.",
    r"(?:(?:ok|okay|thanks)\W+)?(?:bye|goodbye|see you)": "Goodbye!",
    r"(?:(?:hi|hello|hey)\W+)?how are you(?: doing| today)?": "Fine, thank you. Ask me about {documents}.",
    r"no|nope|never ?mind": "All right. Ask me about {documents}.",
    r"are you (?:sure|certain)(?: about that)?": "I can be wrong, so please check the source.",
    r"wh(?:at|ich) (?:files|documents) (?:do you (?:have|know)|are (?:there|loaded))": "I have {documents}.",
    r"help|(?:who|what) are you|what can (?:you do|I ask(?: you)?)": (
        "I answer questions from {documents}, and show the sentence that each answer comes from."
    ),
}
_OVERVIEW = re.compile(
    r"\W*(?:what(?:'s| is| are) (?:this|these|it|the)(?: (?:document|file|text|note)s?)?(?: all)? about"
    r"|summari[sz]e(?: (?:this|it|the))?(?: (?:document|file|text|note)s?)?)\W*",
    re.IGNORECASE,
)
_TOPIC = re.compile(
    r"\b(?:tell (?:me|us)(?: something| a bit)?|(?:know|say|talk|hear|curious)(?: anything)?) about\b"
    r"|^\W*(?:and )?(?:what|how) about\b|^\W*(?:describe|explain)\b(?! (?:wh|how))",
    re.IGNORECASE,
)
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|may|must|should|shall|will|would|has|have|am)(?:n?'t)?"
_YES_OR_NO = re.compile(rf"\W*(?:(?:and|but|so) )?{_AUXILIARY}\b", re.IGNORECASE)
_HOW_TO = re.compile(r"\W*how (?:to|(?:do|can|should) (?:I|we|you))\b", re.IGNORECASE)
_QUESTION_WORD = re.compile(r"\b(?:wh(?:at|en|ere|ich|o|om|ose|y)|how)s?\b", re.IGNORECASE)
_ASKS = re.compile(r"\?|^\W*(?:name|list|give)\b", re.IGNORECASE)
_EXCLAIMS = re.compile(r"\W*(?:what an?|how) [^?]*!\W*", re.IGNORECASE)
_REACTION = re.compile(
    r"\b(?:sounds?|seems?|see|like|love|never|knew|idea|(?:al)?right|true|yep|huh|whoa|makes sense|quite|lot|fun|neat"
    r"|amazing|awesome|fascinating|impressive|incredible|lovely|wonderful|surprising|strange|sad|bit|little)\b",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\b(?:its?|he|him|his|she|hers?|they|them|their|these|those|there(?! (?:is|are|was|were|an?|any)\b)"
    r"|th(?:at|is|en)(?=\W*$))\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z][\w&-]*(?: (?:of )?[A-Z\d][\w&-]*)*")


class Kind(Enum):
    QUESTION = auto()  # has an answer, if the documents hold it
    TOPIC = auto()  # "Tell me about the lamp"
    MORE = auto()  # asks for more, or only nods
    OVERVIEW = auto()
    REMARK = auto()


def kind_of(line: str) -> Kind:
    """
    >>> [kind_of(line).name for line in ("Why?", "can I park", "What about seals?", "Really?", "What a view!")]
    ['QUESTION', 'QUESTION', 'TOPIC', 'MORE', 'REMARK']
    """
    if _OVERVIEW.fullmatch(line):
        return Kind.OVERVIEW
    asks = _QUESTION_WORD.search(line) and not _EXCLAIMS.fullmatch(line)
    # "What else did he build?" is a question, and "What else?" is not.
    if ASKS_FOR_MORE.search(line) and not (asks and names_a_subject(line)):
        return Kind.MORE
    if _TOPIC.search(line):
        return Kind.TOPIC if stems(_TOPIC.sub("", line)) else Kind.MORE
    if asks or (stems(line) and (_ASKS.search(line) or _YES_OR_NO.match(line))):
        return Kind.QUESTION
    return Kind.REMARK if names_a_subject(line) else Kind.MORE


def names_a_subject(line: str) -> bool:
    """
    >>> [names_a_subject(line) for line in ("That sounds fun!", "I'd like to hear more", "Say more about seals")]
    [False, False, True]
    """
    return bool(stems(subject_of(line)))


def subject_of(line: str) -> str:
    """The line without the words that only ask or react.

    >>> subject_of("I love birds").split()
    ['I', 'birds']
    """
    return _REACTION.sub("", _TOPIC.sub("", ASKS_FOR_MORE.sub("", line)))


def courtesy(line: str, documents: str) -> str | None:
    """The reply to a line that asks nothing of the documents."""
    if not any(character.isalnum() for character in line):
        return f"Ask me about {documents}."
    for pattern, reply in _COURTESIES.items():
        if re.fullmatch(rf"{pattern}\W*", " ".join(line.split()), re.IGNORECASE):
            return reply.format(documents=documents)
    return None


def asks_yes_or_no(line: str) -> bool:
    return bool(_YES_OR_NO.match(line)) and not _QUESTION_WORD.search(line)


def asks_how_to(line: str) -> bool:
    return bool(_HOW_TO.match(line))


def names(text: str) -> list[str]:
    """The capitalised phrases, but for a first word.

    >>> names("Did Ada Voss live on the Isle of Marn?")
    ['Ada Voss', 'Isle of Marn']
    """
    return _NAME.findall(text)


def follows_up(line: str) -> bool:
    """Whether the line leaves its subject to the talk before it.

    >>> [follows_up(line) for line in ("When did it open?", "Why?", "Where did Ada keep her notes?")]
    [True, True, False]
    """
    pronoun = _PRONOUN.search(line)
    if not pronoun:
        return not stems(line)
    possessive = pronoun[0].lower() in ("its", "his", "her", "their")
    return len(line.split()) <= _MAX_FOLLOW_UP_WORDS and not (possessive and names(line[: pronoun.start()]))


def with_subject(line: str, subject: str) -> str:
    """The line with `subject` in place of its first pronoun.

    >>> with_subject("Who was his father?", "Reed"), with_subject("What nests there?", "Marn")
    ("Who was Reed's father?", 'What nests in Marn?')
    """
    forms = dict.fromkeys(("its", "his", "her", "their"), f"{subject}'s") | {"there": f"in {subject}"}
    forms |= {word: word for word in ("that", "this", "then")}  # These stand for events, which have no name.
    return _PRONOUN.sub(lambda pronoun: forms.get(pronoun[0].lower(), subject), line, count=1)
