"""Dialogues in which the user changes the subject, spliced from dialogues that keep to theirs.

Wizards mostly stay in their topic's passage, so a selector that sees only them never leaves it, even when asked to.
"""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...errors import InputError
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Candidate, Dialogue, Turn
from ...models.skt.text_relations import topic_passage
from ...models.skt.words import stems

_MAX_TURNS_BEFORE, _MAX_TURNS_AFTER = 2, 2
_ATTEMPTS_PER_DIALOGUE = 50
_REQUESTS = (
    *("Tell me about {}.", "What is {}?", "Let's talk about {} instead.", "What do you know about {}?"),
    *("Actually, I'm more interested in {}.", "Cool. What about {}?", "Enough of that. Can you tell me about {}?"),
    *("That reminds me of {}. Have you heard of it?", "I see. I have always wondered about {}.", "and {}?"),
    # People often name the subject that they leave.
    *("Enough about {old}. Tell me about {}.", "I'm tired of {old}, what is {}?", "I like {} more than {old}."),
    *("Can we move from {old} to {}?", "Forget {old}. What do you know about {}?"),
)
_REQUESTS_FOR_MORE = ("Tell me more.", "What else?", "Interesting, go on.", "Oh, I didn't know that.")


def subject_changes(dialogues: Iterable[Dialogue], count: int, seed: int = 0) -> list[Dialogue]:
    """`count` dialogues that open as one with a topic does, and then turn to another passage.

    In half of them the user names a passage of the same pool. In the others, another dialogue takes over.
    """
    rng, usable = random.Random(seed), [dialogue for dialogue in dialogues if len(dialogue[0].passages()) > 1]
    openings, spliced = [dialogue for dialogue in usable if dialogue[0].topic and len(dialogue) > 1], list[Dialogue]()
    for _ in range(_ATTEMPTS_PER_DIALOGUE * count if openings else 0):
        first = rng.choice(openings)
        cut = rng.randint(1, min(_MAX_TURNS_BEFORE, len(first) - 1))
        if len(spliced) % 2:
            rest = _take_over(rng.choice(usable), _on_topic(first[0], first[0].topic), rng)
        else:
            rest = _name_passage(first[cut], first[0].topic, rng)
        if rest:
            spliced.append((*first[:cut], *rest))
        if len(spliced) == count:
            return spliced
    raise InputError(
        'subject_changes needs labelled rows on several subjects, each with a "topic", two turns, and pools with '
        "several titles. Add such rows, or set it to 0."
    )


def _on_topic(turn: Turn, topic: str) -> Sequence[Candidate]:
    passages = turn.passages()
    return passages[topic_passage([passage[0].title for passage in passages], topic)] if passages else ()


def _name_passage(turn: Turn, topic: str, rng: random.Random) -> list[Turn]:
    """A request for another passage of the turn's pool, which its first sentence answers, and one for its second."""
    known = set(stems(topic))
    others = [passage for passage in turn.passages() if not known.issuperset(stems(passage[0].title))]
    if not others:
        return []
    passage = rng.choice(others)
    subject = passage[0].title.partition(" (")[0]
    request = rng.choice(_REQUESTS).format(rng.choice((subject, subject.lower())), old=topic.partition(" (")[0].lower())
    lines = request, rng.choice(_REQUESTS_FOR_MORE)
    return [
        replace(turn, user=line, response=gold.text, labels=(turn.knowledge.index(gold),), references=())
        for line, gold in zip(lines, passage, strict=False)
    ]


def _take_over(dialogue: Dialogue, old: Sequence[Candidate], rng: random.Random) -> list[Turn]:
    """The first turns of `dialogue`, with the `old` passage in their pools, if its first line names its subject."""
    first, *later = dialogue[:_MAX_TURNS_AFTER]
    if not first.labels or NO_KNOWLEDGE in first.labels:
        return []
    gold = first.knowledge[first.labels[0]]
    names_subject = not set(stems(first.user)).isdisjoint(stems(first.topic or f"{gold.title} {gold.text}"))
    if not names_subject or any(old[0].title == title for turn in (first, *later) for title, _ in turn.knowledge):
        return []
    return [_after_passage(replace(turn, topic=""), old, rng) for turn in (first, *later)]


def _after_passage(turn: Turn, old: Sequence[Candidate], rng: random.Random) -> Turn:
    """The turn's own passages follow in a random order, so that their places give nothing away."""
    passages = turn.passages()
    pool = (*old, *(candidate for passage in rng.sample(passages, len(passages)) for candidate in passage))
    labels = tuple(label if label == NO_KNOWLEDGE else pool.index(turn.knowledge[label]) for label in turn.labels)
    return replace(turn, knowledge=pool, labels=labels)
