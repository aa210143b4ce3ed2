"""From a chosen sentence to the reply that is shown."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from transformers import PreTrainedConfig, PreTrainedModel

from .asides import without_asides
from .clauses import mid_sentence, takes_lead_in, with_condition
from .dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from .faithfulness import is_faithful, tidy
from .processing_skt import SKTProcessor
from .small_talk import reply_without_source, with_small_talk
from .style import NO_STYLE, Framed, Style, ends_sentence
from .words import ASKS, ASKS_FOR_MORE, stems

HEDGE = "I'm not sure, but I know that"
DOUBT = "I'm not sure."  # the hedge, where no lead-in fits
NO_ANSWER = "I don't know. I have no source for that."
NO_REMARK = "I see. Is there anything that you would like to know about it?"
_REMARKS = NO_REMARK, "I see. I have nothing on that.", "I understand. Ask me anything about it."
LEAD_IN = re.compile(r"(?:I'm not sure, but )?I (?:also know|know|have read) that(?: |$)")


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
    choices = zip(drafts, dialogues, indices, scores or [1.0] * len(drafts), strict=True)
    return [shown_reply(model.config, *choice) for choice in choices]


def shown_reply(config: PreTrainedConfig, draft: str, dialogue: Dialogue, index: int, score: float) -> str:
    """A draft after the check, and with its small talk, where the config asks for those."""
    if not config.quote_unsupported:
        return draft
    if not _makes_small_talk(config):
        return grounded(draft, dialogue, index, style_of(config))
    if index == NO_KNOWLEDGE:
        return reply_without_source(dialogue) or grounded(draft, dialogue, index)
    turn = _as_spoken(dialogue[-1], index)
    reply = grounded(draft, (turn,), index)
    if LEAD_IN.match(reply):
        return reply
    return with_small_talk(reply, dialogue, _is_guess(config, turn, index, score))


def _makes_small_talk(config: PreTrainedConfig) -> bool:
    """A generator that was taught a style, or whose words are shown unchecked, has its own."""
    return config.small_talk and config.quote_unsupported and not any(style_of(config))


def _as_spoken(turn: Turn, index: int) -> Turn:
    """The turn with its chosen sentence as one would say it."""
    pool = list(turn.knowledge)
    if index != NO_KNOWLEDGE:
        pool[index] = pool[index]._replace(text=without_asides(with_condition(pool, index), turn.user))
    return replace(turn, knowledge=tuple(pool))


def _is_guess(config: PreTrainedConfig, turn: Turn, index: int, score: float) -> bool:
    asks = ASKS.search(turn.user) and stems(turn.user) and not ASKS_FOR_MORE.search(turn.user)
    return bool(asks) and index != NO_KNOWLEDGE and score < config.hedge_below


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
        if _makes_small_talk(config):  # It answers the line after the check. Only a chat model's prompt needs the line.
            line = "" if processor.instruction is None else turn.user
            by_opening[""][number] = replace(_as_spoken(turn, index), user=line)
        else:
            is_guess = scores is not None and _is_guess(config, turn, index, scores[number])
            by_opening[HEDGE if is_guess else ""][number] = turn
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
