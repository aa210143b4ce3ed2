"""What a speaker says around a fact, in answer to the kind of line that the user wrote.

A generator that imitates people's small talk agrees with anything and invents a life. These phrases claim nothing.
"""

import re
from typing import NamedTuple

from .clauses import mid_sentence, takes_lead_in
from .dialogue_rows import Dialogue
from .words import ASKS


class Move(NamedTuple):
    """A kind of line, and its phrases. Each is said once in a dialogue. One without a stop runs on into the fact."""

    cue: re.Pattern[str]
    before_fact: tuple[str, ...] = ()
    alone: str | None = None  # the whole reply, where there is no source


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("'", "['\u2019]?"), re.IGNORECASE)


def _clause(pattern: str) -> re.Pattern[str]:
    """A cue that is a whole clause. In a longer one, as in "I never said goodbye", its words mean something else."""
    return _cue(rf"(?:^\W*|(?<!\bno)[.!,;] +)(?:(?:oh|ok|okay|well|great|cool|wow) )?(?:{pattern})\s*(?:[.!,;:]|$)")


_ASKS_OR_NEEDS = _cue(
    rf"{ASKS.pattern}|(?:^|[.!,] )(?:is|are|was|were|do|does|did|can|could|should|may|must|will|would|have|has) "
    r"(?:i|we|you|it|he|she|they|there|the|an?|my|our)\b|\b(?:what|how|where|why|whether|tell me|explain|please|help"
    r"|need|want|wonder\w*|curious|question|information|looking for|trying to|(?:would|i'd) (?:\w+ )?(?:like|love))\b"
)
_NEGATIVE = _cue(
    r"\b(?:not|no|never|hate|but|used to|sad\w*|terrible|awful|horrible|died|dead)\b"
    r"|\b(?:do|does|did|is|ca|wo|was|have|would|could)n't\b"
)
_LIKES = r"\bI(?: really| absolutely| totally| definitely| just| also| do)? (?:love|enjoy|like|adore)\b"
_FAVORITE = r"\bmy favou?rite(?: \w+){0,2} (?:is|are)\b|\b(?:is|are)(?: one of)? my favou?rite"

# The first move whose cue is in the line is made.
_PERSONAL_QUESTIONS = (
    Move(
        _cue(r"\b(?:wh(?:at|o|ich)(?:'s| is| are| was) (?:\w+ of )?your|you have (?:an?|any)) favou?rite"),
        ("I don't have a favorite, but", "I couldn't pick one, but"),
        "I don't have a favorite. What's yours?",
    ),
    Move(
        _cue(
            r"\b(?:have you (?:ever|been to|tried|played|watched)|d(?:o|id) you (?:like|enjoy|love|play|watch|listen)"
            r"|are you an? (?:\w+ )?fan)\b[^.!?]*\W*$"
        ),
        ("I can't speak from experience, but", "I only know what I've read, but"),
        "I only know what I've read. How about you?",
    ),
)
_BAD_NEWS = Move(
    _clause(r"my (?:\w+ ){1,3}(?:died|passed away|was stolen)\b[^.!,;?]*|I(?: am|'m) (?:so |very )?(?:sad|sick|ill)"),
    ("I'm sorry to hear that.",),
    "I'm sorry to hear that.",
)
_REMARKS = (
    Move(
        _clause(r"(?:good)?bye(?: for now)?|(?:it was )?(?:nice|good|great) (?:talking|chatting)(?: (?:to|with) you)?"),
        ("One last thing before you go.",),
        "It was nice talking with you!",
    ),
    Move(
        _clause(r"(?:many )?(?:thanks|thank you)(?: (?:so|very) much| a lot| again)?(?: for (?!no)[^.!,;?]+)?"),
        ("You're welcome!", "Any time!"),
        "You're welcome!",
    ),
    Move(_cue(r"^\W*(?:hi|hello|hey)(?: there)?\W*$"), ("Hello!",), "Hello! What would you like to talk about?"),
    Move(
        _cue(r"\bI (?:did(?:n't| not)|never) (?:know|knew|realize)(?: (?:that|this|it))?\s*(?:[.!,]|$)"),
        ("Here's something else that may be new to you.", "And there's more."),
        "What else would you like to know?",
    ),
)
# No rule can tell every sad line from a glad one, so these phrases show no feeling.
_POSITIVE_REMARKS = (
    Move(
        _cue(r"^\W*(?:(?:oh|wow)\W+)*(?:wow\W*$|(?:(?:that's|that is) (?:\w+ )?)?(?:cool|neat|interesting)\b)"),
        ("Here's another thing.", "There's more to it."),
        "What else would you like to know?",
    ),
    Move(
        _cue(rf"{_LIKES}|{_FAVORITE}|\bI(?: am|'m) an? (?:big|huge) (?:\w+ )?fan\b"),
        ("Then you may know that", "You may have heard that"),
    ),
)
_HEDGE = "I'm not sure this is what you're after"
_BARE_CONDITION = re.compile(  # with no second verb, which the question could not invert
    r"If you(?: (?P<auxiliary>are|were|can)(?!.*\b(?:and|or|but)\b(?! (?:older|over|more|less|an?|the)\b))"
    r"|(?= (?:need|want|plan|live|work|own|have (?:an?|any|no))\b)(?!.*\b(?:are|were|can|is)\b))"
    r"(?P<rest> (?:(?!\byou\b)[^,.;:?])+),"
)


def with_small_talk(fact: str, dialogue: Dialogue, is_guess: bool = False) -> str:
    """The fact after the phrase that suits the last line, if one does. A plain question gets the fact alone.

    >>> from hf_kgd.models.skt.dialogue_rows import Turn
    >>> [with_small_talk("The tower is red.", (Turn(line),)) for line in ("Have you ever seen it?", "Is it red?")]
    ["I can't speak from experience, but the tower is red.", 'The tower is red.']
    """
    if condition := _BARE_CONDITION.fullmatch(fact):  # Half a sentence states nothing, so ask whether it applies.
        fact = f"{(condition['auxiliary'] or 'do').capitalize()} you{condition['rest'].rstrip()}?"
    move, runs_on = _move(dialogue[-1].user), takes_lead_in(fact)
    if move is None and is_guess:
        return f"{_HEDGE}, but {mid_sentence(fact, dialogue[-1])}" if runs_on else f"{_HEDGE}. {fact}"
    for phrase in move.before_fact if move else ():
        if _was_said(phrase.removesuffix(", but"), dialogue):
            continue
        if phrase.endswith((".", "!")):
            return f"{phrase} {fact}"
        if runs_on:
            return f"{phrase} {mid_sentence(fact, dialogue[-1])}"
        if phrase.endswith(", but"):
            return f"{phrase.removesuffix(', but')}. {fact}"
    return fact


def reply_without_source(dialogue: Dialogue) -> str | None:
    """The reply to a line that needs no fact, such as thanks. `None` for any other line."""
    move = _move(dialogue[-1].user)
    return move.alone if move and move.alone and not _was_said(move.alone, dialogue[-2:]) else None


def _move(line: str) -> Move | None:
    moves: tuple[Move, ...] = (_BAD_NEWS, *_PERSONAL_QUESTIONS)
    if not _ASKS_OR_NEEDS.search(line):
        moves += _REMARKS if _NEGATIVE.search(line) else _REMARKS + _POSITIVE_REMARKS
    return next((move for move in moves if move.cue.search(line)), None)


def _was_said(phrase: str, dialogue: Dialogue) -> bool:
    return any(phrase in (turn.response or "") for turn in dialogue[:-1])
