"""The turns whose replies are rated: contexts from dialogue rows, and replies from `evaluate --predictions`."""

import logging
import re
from collections.abc import Mapping
from typing import NamedTuple

from ...data.rows import read_rows
from ...errors import InputError
from .dialogues import read_topical_dialogues
from .log import tidy_name
from .shuffling import shuffled

logger = logging.getLogger(__name__)

HUMAN = "human"
MAX_REPLY_LENGTH = 10_000
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Item(NamedTuple):
    name: str  # the dialogue's id and the turn's number
    topic: str
    context: list[dict[str, str]]  # the turns up to this one, which has no response
    replies: dict[str, str]  # by system


def sample_items(rows: str, files: Mapping[str, str], count: int, with_human: bool = False) -> list[Item]:
    """A fixed random sample of the turns that all systems have answered. A larger sample holds a smaller."""
    items = _items(rows)
    replies = {system: _replies(file, items, rows) for system, file in files.items()}
    shared = set.intersection(*map(set, replies.values()))
    if not shared:
        raise InputError(f"{' and '.join(files.values())} have no turn in common. Evaluate each on the same rows.")
    if any(len(found) > len(shared) for found in replies.values()):
        logger.warning(f"The predictions cover different turns. Only the {len(shared):,} that all have are sampled.")
    sample = [items[name] for name in shuffled(shared)[:count]]
    return [
        item._replace(
            replies={system: found[item.name] for system, found in replies.items()}
            | (item.replies if with_human else {})
        )
        for item in sample
    ]


def on_one_line(text: str) -> str:
    """As the page shows a reply, and as the file keeps it."""
    return _NOT_TEXT.sub("\ufffd", " ".join(text.split()))


def _items(rows: str) -> dict[str, Item]:
    items: dict[str, Item] = {}
    for place, id_, topic, dialogue in read_topical_dialogues(rows):
        context: list[dict[str, str]] = []
        for number, turn in enumerate(dialogue, 1):
            if (name := _item_name(id_, number, place)) in items:
                raise InputError(f'{place}: an earlier dialogue has the "id" {id_!r} too. Give each its own.')
            response = turn.response or ""
            items[name] = Item(name, topic, [*context, {"user": turn.user}], {HUMAN: _reply(response, place)})
            context.append({"user": turn.user, "response": response})
    return items


def _replies(file: str, items: Mapping[str, Item], rows: str) -> dict[str, str]:
    replies: dict[str, str] = {}
    for place, row in read_rows(file):
        if not (isinstance(row, dict) and {"id", "turn"} <= row.keys() and isinstance(row.get("response"), str)):
            raise InputError(
                f'{place} needs an "id", a "turn" and a "response". '
                f"Write the file with: hf-kgd evaluate MODEL {rows} --predictions FILE"
            )
        name = _item_name(row["id"], row["turn"], place)
        if name not in items:
            raise InputError(f"{place}: {rows} has no {name}. Name the rows that the model was evaluated on.")
        if name in replies:
            raise InputError(f"{place} is a second reply for {name}. Give each system a file of its own.")
        replies[name] = _reply(row["response"], place)
    return replies


def _item_name(id_: object, turn: object, place: str) -> str:
    try:
        return tidy_name(f"dialogue {id_}, turn {turn}")
    except InputError:
        raise InputError(f'{place}: the "id" is too long or not printable. Give the dialogue a short one.') from None


def _reply(text: str, place: str) -> str:
    if len(text) > MAX_REPLY_LENGTH:
        raise InputError(f"{place}: a response is over {MAX_REPLY_LENGTH:,} characters. Shorten or remove it.")
    return on_one_line(text)
