"""From a chosen sentence to the reply that is shown."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from transformers import PreTrainedConfig, PreTrainedModel

from .dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from .faithfulness import OPENS_WITH_SUBJECT, is_faithful, tidy
from .processing_skt import SKTProcessor
from .style import NO_STYLE, Framed, Style, ends_sentence
from .words import ASKS, ASKS_FOR_MORE, is_statement, stems

HEDGE = "I'm not sure, but I know that"
DOUBT = "I'm not sure."  # the hedge, where no lead-in fits
NO_ANSWER = "I don't know. I have no source for that."
NO_REMARK = "I see. Is there anything that you would like to know about it?"
_REMARKS = NO_REMARK, "I see. I have nothing on that.", "I understand. Ask me anything about it."
LEAD_IN = re.compile(r"(?:I'm not sure, but )?I (?:also know|know|have read) that(?: |$)")
_OPENS_WITH_NOUN = re.compile(
    r"[A-Z][a-z]+(?<![sui])s(?<!wards|times|sides)(?<!haps) "  # a plural
    r"|[\w-]+(?: [A-Z][\w-]*)*(?: \([^()]*\))? (?:is|are|was|were|has|have|had|must|(?:can|may|will) be)\b"
)
_OPENING_PHRASE = re.compile(r"(?:In|On|At|By|For|From|With|If|When|While|After|Before|During|Since|Although) [^,]+, ")
_EARLY_COMMA = re.compile(r"(?:[^\s,]+ ){0,3}[^\s,]+, ")


def given_choices(processor: SKTProcessor, turns: Sequence[Turn]) -> dict[str, Any]:
    """A batch in which the model replies to each turn from its first label, without selecting."""
    batch = processor([(turn.narrowed_to(turn.labels[0]),) for turn in turns], warn=False)
    return {**batch, "choices": batch["knowledge_labels"].long().argmax(-1)}


def write_replies(
    model: PreTrainedModel,
    processor: SKTProcessor,
    dialogues: Sequence[Dialogue],
    indices: Sequence[int],
    scores: Sequence[float] | None = None,
    **generation: Any,
) -> list[str]:
    """A reply to each dialogue's last turn, from the candidate at its index, which was chosen with its score."""
    drafts = draft_replies(model, processor, dialogues, indices, scores, **generation)
    if not model.config.quote_unsupported:
        return drafts
    return [grounded(*choice, style_of(model.config)) for choice in zip(drafts, dialogues, indices, strict=True)]


def style_of(config: PreTrainedConfig) -> Style:
    return Style(config.style_openings or [], config.style_closings or [])


def draft_replies(
    model: PreTrainedModel,
    processor: SKTProcessor,
    dialogues: Sequence[Dialogue],
    indices: Sequence[int],
    scores: Sequence[float] | None = None,
    **generation: Any,
) -> list[str]:
    """The generator's own words, before any check."""
    config, by_opening = model.config, defaultdict[str, dict[int, Turn]](dict)
    for number, (dialogue, index) in enumerate(zip(dialogues, indices, strict=True)):
        turn = replace(dialogue[-1], response=None, labels=(index,))
        if index == NO_KNOWLEDGE and config.quote_unsupported and "streamer" not in generation:
            continue  # A fixed phrase will stand here.
        is_guess = scores is not None and scores[number] < config.hedge_below and index != NO_KNOWLEDGE
        asks = ASKS.search(turn.user) and stems(turn.user) and not ASKS_FOR_MORE.search(turn.user)
        by_opening[HEDGE if is_guess and asks else ""][number] = turn
    drafts, style = [""] * len(dialogues), style_of(config)
    for opening, turns in by_opening.items():
        # A forced hedge would take the place of a style's opening, so there it is added afterwards.
        written = _generate(model, processor, list(turns.values()), "" if any(style) else opening, generation)
        for number, draft in zip(turns, written, strict=True):
            drafts[number] = _with_doubt(draft, style) if opening and any(style) else draft
    return drafts


def _with_doubt(draft: str, style: Style) -> str:
    """After any greeting, and before the sentence that states the fact."""
    greetings = [framed.opening for framed in style.readings(draft) if ends_sentence(framed.opening)]
    greeting = max(greetings, key=len, default="")
    rest = draft[len(greeting) :]
    return draft if rest.startswith(DOUBT.rstrip(".")) else f"{greeting}{DOUBT} {rest}"


def _generate(
    model: PreTrainedModel, processor: SKTProcessor, turns: Sequence[Turn], opening: str, generation: dict[str, Any]
) -> list[str]:
    batch = given_choices(processor, turns)
    if opening:
        ids = processor.reply_tokenizer.encode(opening, add_special_tokens=False)
        batch["opening_ids"] = torch.tensor([ids] * len(turns))
    batch = {name: tensor.to(model.device) for name, tensor in batch.items()}
    sequences = model.generate(**batch, **{**generation, "num_return_sequences": 1, "return_dict_in_generate": False})
    return processor.decode_replies(sequences)


def grounded(draft: str, dialogue: Dialogue, index: int, style: Style = NO_STYLE) -> str:
    """The draft if it is faithful to its source, and else the source in quotes.

    Either way it keeps its hedge, and the phrases of the `style` around it.
    """
    turn = dialogue[-1]
    if index == NO_KNOWLEDGE:  # With nothing to keep to, a small generator makes claims, also about real people.
        return NO_ANSWER if ASKS.search(turn.user) else _REMARKS[(len(dialogue) - 1) % len(_REMARKS)]
    source = turn.knowledge[index].text
    readings = (Style([*style.openings, DOUBT], style.closings) if any(style) else style).readings(draft)
    if any(_checked(body, source, turn) == body for framed in readings for body in _whole_sentences(framed)):
        return draft
    opening, body, closing = min(readings, key=lambda framed: len(framed.body))
    closing = closing.strip() if closing.strip()[:1].isupper() else ""  # Half a sentence cannot follow a quotation.
    return " ".join(filter(None, [opening.strip(), _checked(body, source, turn), closing]))


def _whole_sentences(framed: Framed) -> list[str]:
    """The body as it might stand alone. A phrase in the same sentence may have taken its capital or its full stop."""
    opening, body, closing = framed
    bodies = [body]
    if opening and re.match(r"[a-z](?:[a-z]| )", body):
        bodies.append(body[0].upper() + body[1:])
    if closing and re.search(r"[\w)%]$", body):
        bodies += [f"{text}." for text in bodies]
    return bodies


def _checked(draft: str, source: str, turn: Turn) -> str:
    if is_faithful(draft, source):
        return draft
    lead_in = LEAD_IN.match(draft)
    doubt = f"{DOUBT} " if draft.startswith(DOUBT.rstrip(".")) else ""
    said = draft[lead_in.end() :] if lead_in else draft.removeprefix(doubt)
    # After a lead-in, the first word may have lost its capital.
    spellings = (said, said[:1].upper() + said[1:]) if lead_in else (said,)
    fact = next((tidy(text) for text in spellings if is_faithful(text, source)), None)
    if fact is None:
        return doubt + quotation(source)
    if lead_in and takes_lead_in(fact) and said in (fact, mid_sentence(fact, turn)):
        return draft
    return doubt + fact


def quotation(source: str) -> str:
    """The source in quotes, with its lines and their indentation."""
    text = re.sub(r"\A\s*\n", "", source.rstrip())
    return '"{}"'.format(text if "\n" in text else text.lstrip())


def takes_lead_in(fact: str) -> bool:
    """Whether a text can follow "I know that", as no order, question or fragment can.

    Almost any word can be the verb that opens an order, so the text must show that it opens with a subject.

    >>> [takes_lead_in(text) for text in ("Lime is sour.", "If so, it is sour.", "Add lime.", "If so, add lime.")]
    [True, True, False, False]
    """
    phrase = _OPENING_PHRASE.match(fact)
    clauses = [fact[phrase.end() :] if phrase else fact]
    if not phrase and (comma := _EARLY_COMMA.match(fact)):  # "Every morning, water it" only seems to have a subject.
        clauses.append(fact[comma.end() :])
    return is_statement(fact) and all(OPENS_WITH_SUBJECT.match(c) or _OPENS_WITH_NOUN.match(c) for c in clauses)


def mid_sentence(fact: str, turn: Turn) -> str:
    """The fact with its first word in lower case, if the turn shows that this word is no name, acronym or code."""
    lowered = fact[:1].lower() + fact[1:]
    if OPENS_WITH_SUBJECT.match(fact) or _OPENING_PHRASE.match(fact):
        return lowered
    if not (word := re.match(r"[A-Z][a-z]+(?=[ ,])", fact)):
        return fact
    in_lower_case = re.compile(rf"(?<!\S){word.group().lower().removesuffix('s')}s?\b")
    texts = (turn.user, *(candidate.text for candidate in turn.knowledge))
    return lowered if any(map(in_lower_case.search, texts)) else fact
