"""From a chosen sentence to the reply that is shown."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from transformers import PreTrainedModel

from .dialogue_rows import NO_KNOWLEDGE, Dialogue, Turn
from .processing_skt import SKTProcessor
from .words import ASKS, stems, unsupported

MAX_FOREIGN_SHARE = 1 / 3
HEDGE = "I'm not sure, but I know that"
NO_ANSWER = "I don't know. I have no source for that."
NO_REMARK = "I see. Is there anything that you would like to know about it?"


def given_choices(processor: SKTProcessor, turns: Sequence[Turn]) -> dict[str, Any]:
    """A batch in which the model replies to each turn from its first label, without selecting."""
    batch = processor([(turn.narrowed_to(turn.labels[0]),) for turn in turns], warn=False)
    return {**batch, "choices": batch["knowledge_labels"].long().argmax(-1)}


def write_replies(
    model: PreTrainedModel,
    processor: SKTProcessor,
    dialogues: Sequence[Dialogue],
    indices: Sequence[int],
    **generation: Any,
) -> list[str]:
    """A reply to each dialogue's last turn, from the candidate at its index."""
    turns = [
        replace(turns[-1], response=None, labels=(index,)) for turns, index in zip(dialogues, indices, strict=True)
    ]
    batch = {name: tensor.to(model.device) for name, tensor in given_choices(processor, turns).items()}
    sequences = model.generate(**batch, **{**generation, "num_return_sequences": 1, "return_dict_in_generate": False})
    replies = processor.decode_replies(sequences)
    if not model.config.quote_unsupported:
        return replies
    # A reply that was stopped short, or holds a character that the generator cannot spell, misstates its source.
    sound = (sequences[:, 1:] == processor.generator_tokenizer.eos_token_id).any(-1) | (not processor.prompts)
    sound |= bool({"max_new_tokens", "max_length"} & generation.keys())
    sound &= (sequences != processor.generator_tokenizer.unk_token_id).all(-1)
    return [
        grounded(reply if is_sound else "", dialogue, index)
        for reply, is_sound, dialogue, index in zip(replies, sound.tolist(), dialogues, indices, strict=True)
    ]


def grounded(reply: str, dialogue: Dialogue, index: int) -> str:
    """The reply, or its source in quotes if it strays, or has a name or number from neither the source nor the talk."""
    *earlier, turn = dialogue
    if index == NO_KNOWLEDGE:  # With nothing to keep to, a small generator makes claims, also about real people.
        return NO_ANSWER if ASKS.search(turn.user) else NO_REMARK
    source = turn.knowledge[index]
    said = [turn.user, *(text for past in earlier for text in (past.user, past.response or ""))]
    if reply and not _strays(reply, " ".join(source)) and not unsupported(reply, [*source, *said]):
        return reply
    return f'"{" ".join(source.text.split())}"'


def _strays(reply: str, source: str) -> bool:
    """A small generator that brings many words of its own is usually making a claim of its own."""
    words = set(stems(reply))
    foreign = len(words.difference(stems(source)))
    return foreign > max(2, MAX_FOREIGN_SHARE * len(words))
