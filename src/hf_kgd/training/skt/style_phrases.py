"""Finding a style's stock phrases in the replies that a generator is about to learn.

The check on a reply lets those phrases stand around any source. So a phrase counts only if the rows show that it does
not depend on the source: it recurs around several, and it neither answers, negates nor restricts.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ...models.skt import SKTConfig, SKTProcessor
from ...models.skt.dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from ...models.skt.faithfulness import tidy
from ...models.skt.replying import DOUBT, LEAD_IN, grounded, style_of
from ...models.skt.style import Style, ends_sentence
from ...models.skt.words import stems

logger = logging.getLogger(__name__)

MIN_SOURCES = 3
MIN_SHARE = 0.1  # of the sources
MIN_SHARE_OF_CLAIM = 0.9  # for a sentence such as "No worries!", which might say something about a source

_SENTENCE_GAP = re.compile(r"(?<=[.!?\u2026]) ")
_FIRST_CLAUSE = re.compile(r"(?:[^\s,:]+ ){0,3}[^\s,:]+[,:](?= )")
_LAST_CLAUSE = re.compile(r",(?: [^\s,]+){1,3}$")
_RESTRICTION = r"(?:unless|except|only|but|until|provided|otherwise)\b"
_CLAIM = re.compile(
    rf"\b(?:yes|yep|yeah|aye|nay|no|nope|not|never|cannot|true|false|untrue|wrong|(?:in)?correct)\b|n['\u2019]t\b|\d"
    rf"|^\W*{_RESTRICTION}",
    re.IGNORECASE,
)
_CONDITION = re.compile(rf"\b(?:if\b|when\b|{_RESTRICTION})", re.IGNORECASE)


def learn_style(config: SKTConfig, processor: SKTProcessor, dialogues: Iterable[Dialogue]) -> Style:
    """Add the replies' stock phrases to those of `config`, and warn of what the pipeline will not show."""
    if not config.quote_unsupported and not config.hedge_below:  # Replies are shown as they are written.
        return style_of(config)
    turns = [_with_its_source(turn) for dialogue in dialogues for turn in dialogue if _has_source(turn)]
    known, found = style_of(config), find_style(turns)
    style = Style(*([*dict.fromkeys([*old, *new])] for old, new in zip(known, found, strict=True)))
    config.style_openings, config.style_closings = (list(phrases) or None for phrases in style)
    if style != known and any(style):
        logger.info(f"Replies may open with {list(style.openings)} and close with {list(style.closings)}.")
    tokenizer = processor.reply_tokenizer
    for phrase in (*found.openings, *found.closings):
        if tokenizer.unk_token_id in tokenizer.encode(phrase, add_special_tokens=False):
            logger.warning(f"The generator lacks a character of {phrase!r}. Reword it, or name another generator.")
    reworded = [turn.response for turn in turns if grounded(turn.response or "", (turn,), 0, style) != turn.response]
    if reworded and config.quote_unsupported:
        logger.warning(
            f"{len(reworded):,} of {len(turns):,} replies reword their source or add to it, such as {reworded[0]!r}. "
            "The model will quote its source in place of such wording, and keep only the phrases that recur around "
            "it. To have your wording shown, unchecked, set quote_unsupported to false."
        )
    return style


def find_style(turns: Sequence[Turn]) -> Style:
    """The stock phrases of turns that are narrowed to their source, the most common first.

    >>> from hf_kgd.models.skt.dialogue_rows import Candidate
    >>> said = {"It snows.": "Ahoy! It snows, matey.", "Dogs bark.": "Ahoy! Dogs bark, matey.", "Hm.": "Wow! Hm."}
    >>> said["It is late."] = "Ahoy! It is late, matey."
    >>> find_style([Turn("", (Candidate("", source),), reply) for source, reply in said.items()])
    Style(openings=['Ahoy!'], closings=[', matey.'])
    """
    openings, closings = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for turn in turns:
        source = turn.knowledge[0].text
        for sources_by_phrase, text in zip((openings, closings), _around(turn.response or "", source), strict=True):
            for phrase in filter(None, _SENTENCE_GAP.split(text.strip())):
                sources_by_phrase[phrase].add(source)
    sources = {turn.knowledge[0].text for turn in turns}

    def stock(sources_by_phrase: dict[str, set[str]], is_sentence: Callable[[str], bool]) -> list[str]:
        shares = {
            phrase: len(own) / len(sources) for phrase, own in sources_by_phrase.items() if len(own) >= MIN_SOURCES
        }
        phrases = [p for p, share in shares.items() if p not in sources and _is_stock(p, share, is_sentence(p))]
        return sorted(phrases, key=lambda phrase: -shares[phrase])

    # A sign-off often lacks its full stop.
    return Style(stock(openings, _is_sentence), stock(closings, lambda p: p[0].isupper() or _is_sentence(p)))


def _is_sentence(phrase: str) -> bool:
    return ends_sentence(phrase) and not phrase.startswith((",", ";", "(", "-")) and not phrase[0].islower()


def _is_stock(phrase: str, share: float, is_sentence: bool) -> bool:
    if LEAD_IN.fullmatch(phrase) or phrase in (DOUBT, "."):  # The check has its own rules for these.
        return False
    if is_sentence:
        return share >= (MIN_SHARE_OF_CLAIM if _CLAIM.search(phrase) else MIN_SHARE)
    # Within the source's own sentence, such a word would change what it says.
    return share >= MIN_SHARE and not _CLAIM.search(phrase) and not _CONDITION.search(phrase)


def _around(reply: str, source: str) -> tuple[str, str]:
    """What the reply says before and after its source, or around its likeliest paraphrase of it."""
    reply, fact = " ".join(reply.split()), " ".join(tidy(source).split())
    for text in filter(None, (" ".join(source.split()), fact, fact.removesuffix("."))):
        if found := re.search(rf"(?<!\w){re.escape(text)}(?:(?<!\w)|(?!\w))", reply, re.IGNORECASE):
            return reply[: found.start()], reply[found.end() :]
    words, sentences = set(stems(source)), _SENTENCE_GAP.split(reply)
    place = max(range(len(sentences)), key=lambda i: (len(words.intersection(stems(sentences[i]))), len(sentences[i])))
    clauses = _FIRST_CLAUSE.match(sentences[place]), _LAST_CLAUSE.search(sentences[place])
    first, last = (found[0] if found and words.isdisjoint(stems(found[0])) else "" for found in clauses)
    return " ".join([*sentences[:place], first]), " ".join([last, *sentences[place + 1 :]])


def _has_source(turn: Turn) -> bool:
    return bool(turn.response) and any(label != NO_KNOWLEDGE for label in turn.labels)


def _with_its_source(turn: Turn) -> Turn:
    """Narrowed to the gold that shares the most words with the reply."""
    words, golds = set(stems(turn.response or "")), [label for label in turn.labels if label != NO_KNOWLEDGE]
    return turn.narrowed_to(max(golds, key=lambda gold: len(words.intersection(stems(turn.knowledge[gold].text)))))
