"""The replies that a grounded generator should learn from: those that say what their source says."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ...models.skt.faithfulness import tidy
from ...models.skt.replying import grounded
from ...models.skt.style import NO_STYLE, Style
from ...models.skt.words import ASKS, stems, unsupported

MIN_SHARED_WORDS = 3


def faithful_turns(dialogues: Iterable[Dialogue], min_overlap: float, style: Style = NO_STYLE) -> Iterator[Turn]:
    """Turns narrowed to the gold that their reply follows best, if `min_overlap` of the reply's words are in it.

    A reply that the pipeline would not show as it is gives way to its source. Of the turns without a source, only
    short replies to remarks are kept.
    """
    for turn in (turn for dialogue in dialogues for turn in dialogue if turn.labels):
        reply = (turn.response or "").strip()
        if set(turn.labels) == {NO_KNOWLEDGE}:
            if len(stems(reply)) <= 4 and not unsupported(reply, [turn.user]) and not ASKS.search(turn.user):
                yield turn.narrowed_to(NO_KNOWLEDGE)
            continue
        words, golds = set(stems(reply)), [label for label in turn.labels if label != NO_KNOWLEDGE]
        shared, label = max((len(words.intersection(stems(turn.knowledge[gold].text))), gold) for gold in golds)
        if shared >= max(MIN_SHARED_WORDS, min_overlap * len(words)):
            is_shown = grounded(reply, (turn,), label, style) == reply
            yield replace(turn.narrowed_to(label), response=tidy(reply if is_shown else turn.knowledge[label].text))
