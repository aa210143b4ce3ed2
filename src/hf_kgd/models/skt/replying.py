"""From a chosen sentence to the reply that is shown."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from transformers import PreTrainedModel

from .dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from .processing_skt import SKTProcessor
from .words import ASKS, ASKS_FOR_MORE, is_statement, stems, unsupported

MAX_FOREIGN_SHARE = 1 / 3
HEDGE = "I'm not sure, but I know that"
NO_ANSWER = "I don't know. I have no source for that."
NO_REMARK = "I see. Is there anything that you would like to know about it?"
_REMARKS = NO_REMARK, "I see. I have nothing on that.", "I understand. Ask me anything about it."
_LEAD_IN = re.compile(r"(?P<doubt>I'm not sure, but )?I (?:also know|know|have read) that ")


class Draft(NamedTuple):
    text: str
    is_whole: bool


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
        return [draft.text for draft in drafts]
    return [
        grounded(draft.text if draft.is_whole else "", dialogue, index)
        for draft, dialogue, index in zip(drafts, dialogues, indices, strict=True)
    ]


def draft_replies(
    model: PreTrainedModel,
    processor: SKTProcessor,
    dialogues: Sequence[Dialogue],
    indices: Sequence[int],
    scores: Sequence[float] | None = None,
    **generation: Any,
) -> list[Draft]:
    """The generator's own words, before any check."""
    config, by_opening = model.config, defaultdict[str, dict[int, Turn]](dict)
    for number, (dialogue, index) in enumerate(zip(dialogues, indices, strict=True)):
        turn = replace(dialogue[-1], response=None, labels=(index,))
        if index == NO_KNOWLEDGE and config.quote_unsupported and "streamer" not in generation:
            continue  # A fixed phrase will stand here.
        is_guess = scores is not None and scores[number] < config.hedge_below and index != NO_KNOWLEDGE
        asks = ASKS.search(turn.user) and stems(turn.user) and not ASKS_FOR_MORE.search(turn.user)
        by_opening[HEDGE if is_guess and asks else ""][number] = turn
    drafts = [Draft("", is_whole=False)] * len(dialogues)
    for opening, turns in by_opening.items():
        written = _generate(model, processor, list(turns.values()), opening, generation)
        for number, draft in zip(turns, written, strict=True):
            drafts[number] = draft
    return drafts


def _generate(
    model: PreTrainedModel, processor: SKTProcessor, turns: Sequence[Turn], opening: str, generation: dict[str, Any]
) -> list[Draft]:
    tokenizer, batch = processor.generator_tokenizer, given_choices(processor, turns)
    if opening:
        start = [model.generation_config.decoder_start_token_id, *tokenizer.encode(opening, add_special_tokens=False)]
        batch["decoder_input_ids"] = torch.tensor([start] * len(turns))
    batch = {name: tensor.to(model.device) for name, tensor in batch.items()}
    sequences = model.generate(**batch, **{**generation, "num_return_sequences": 1, "return_dict_in_generate": False})
    # A reply that was stopped short, or holds a character that the generator cannot spell, misstates its source.
    whole = torch.isin(sequences[:, 1:], sequences.new_tensor(model.generation_config.eos_token_id or [])).any(-1)
    whole |= not processor.prompts
    whole |= bool({"max_new_tokens", "max_length"} & generation.keys())
    unknown = [] if tokenizer.unk_token_id is None else [tokenizer.unk_token_id]
    whole &= ~torch.isin(sequences, sequences.new_tensor(unknown)).any(-1)
    return list(map(Draft, processor.decode_replies(sequences), whole.tolist()))


def grounded(reply: str, dialogue: Dialogue, index: int) -> str:
    """The reply, or its source in quotes if it strays, or has a name or number from neither the source nor the talk."""
    turn = dialogue[-1]
    if index == NO_KNOWLEDGE:  # With nothing to keep to, a small generator makes claims, also about real people.
        return NO_ANSWER if ASKS.search(turn.user) else _REMARKS[(len(dialogue) - 1) % len(_REMARKS)]
    source = turn.knowledge[index]
    says_something = _LEAD_IN.sub("", f"{reply} ", count=1).strip()
    if says_something and not _strays(reply, " ".join(source)) and not invented(reply, dialogue, index):
        return reply if is_statement(source.text) or _LEAD_IN.match(source.text) else _without_lead_in(reply)
    return f'"{" ".join(source.text.split())}"'


def invented(reply: str, dialogue: Dialogue, index: int) -> list[str]:
    """The reply's names and numbers that are in neither its source nor the conversation."""
    *earlier, turn = dialogue
    said = [turn.user, *(text for past in earlier for text in (past.user, past.response or ""))]
    return unsupported(reply, [*turn.knowledge[index], *said])


def _strays(reply: str, source: str) -> bool:
    """A small generator that brings many words of its own is usually making a claim of its own."""
    words = set(stems(reply))
    foreign = len(words.difference(stems(source)))
    return foreign > max(2, MAX_FOREIGN_SHARE * len(words)) or 0 < len(words) <= 2 * foreign


def _without_lead_in(reply: str) -> str:
    """No order, question or fragment can follow "I know that"."""
    if not (lead_in := _LEAD_IN.match(reply)):
        return reply
    rest = reply[lead_in.end() :]
    if rest.partition(" ")[0].islower():  # "pH" and "iPhone" keep their spelling.
        rest = rest[0].upper() + rest[1:]
    return "I'm not sure. " * bool(lead_in["doubt"]) + rest
