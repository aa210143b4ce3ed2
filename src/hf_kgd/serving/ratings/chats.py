"""Multi-turn evaluation (Table 5): a rater picks a topic, chats with an unnamed model, and scores the talk."""

import json
import logging
import random
import secrets
import time
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from ...errors import InputError
from ...experiments.ratings.reading import Rating, Scale
from .errors import OutOfDateError
from .items import on_one_line
from .log import RatingLog
from .open_chats import Chat, Exchange, read_open_chats, write_open_chats
from .shuffling import shuffled
from .topics import Topics

logger = logging.getLogger(__name__)

ASPECT = "conversation"
SCALE = Scale(1, 5)
MIN_TURNS, MAX_TURNS = 3, 5
MAX_LINE_LENGTH = 1000
OFFERED_TOPICS = 3
_ABANDONED_SECONDS = 3600

Model = Callable[[dict[str, Any]], Mapping[str, Any]]  # from a dialogue row to a result, as `SKTPipeline`


class ChatStudy:
    """A rater has one open chat at a time. Every step can be sent twice, and counts once."""

    def __init__(self, models: Mapping[str, Model], topics: Topics, log: RatingLog) -> None:
        log.check_aspects([ASPECT])
        self._models, self._topics, self._log = models, topics, log
        self._file = log.path.with_name(f"{log.path.stem}-open-chats.json")
        self._chats: dict[str, Chat] = {}
        for rater, chat in read_open_chats(self._file).items():
            if chat.system not in models or chat.topic not in topics.names:
                logger.warning(f"The unrated chat of {rater!r} is dropped, as its model or topic has left the study.")
            elif not self._is_rated(rater, chat.id):
                self._chats[rater] = chat

    def state(self, rater: str) -> dict[str, Any]:
        chat = self._chats.get(rater)
        return {
            "mode": "chat",
            "done": self._done(rater),
            "limits": {"min_turns": MIN_TURNS, "max_turns": MAX_TURNS},
            "topics": self._offered(rater),
            "chat": chat and chat.model_dump(include={"id", "topic", "turns"}),
        }

    def start(self, rater: str, topic: str) -> None:
        """An open chat stays, so that no rater can draw another model."""
        if rater in self._chats:
            return
        if topic not in self._offered(rater):
            raise OutOfDateError("That topic is no longer on offer. Please pick one of these.")
        self._keep(rater, Chat(id=secrets.token_hex(8), system=self._assign(rater), topic=topic, started=time.time()))

    def say(self, rater: str, chat_id: str, turn: int, line: str) -> None:
        """`turn` counts from 1, and tells a line that is sent again from a new one."""
        chat, line = self._open_chat(rater, chat_id), on_one_line(line)
        if not 0 < len(line) <= MAX_LINE_LENGTH:
            raise InputError(f"Write a message of 1 to {MAX_LINE_LENGTH:,} characters.")
        if 0 < turn <= len(chat.turns) and chat.turns[turn - 1].user == line:
            return
        if turn != len(chat.turns) + 1:
            raise OutOfDateError("This chat went on in another window, so your message was not sent.")
        if turn > MAX_TURNS:
            raise InputError(f"A chat has at most {MAX_TURNS} turns. Please score it.")
        turns = [*chat.turns, Exchange(user=line, response=self._reply(chat, line))]
        self._keep(rater, chat.model_copy(update={"turns": turns}))

    def rate(self, rater: str, chat_id: str, score: int) -> None:
        if self._is_rated(rater, chat_id):
            return
        chat = self._open_chat(rater, chat_id)
        if len(chat.turns) < MIN_TURNS:
            raise InputError(f"Please chat for at least {MIN_TURNS} turns first.")
        transcript = json.dumps(chat.model_dump(include={"topic", "turns"}), ensure_ascii=False)
        self._log.add([Rating(chat.system, rater, ASPECT, score, SCALE, _item_name(chat.id), transcript)])
        del self._chats[rater]
        write_open_chats(self._file, self._chats)

    def _assign(self, rater: str) -> str:
        """The model with the fewest chats, then the one that this rater has met least, then any."""
        recent = (chat for chat in self._chats.values() if time.time() - chat.started < _ABANDONED_SECONDS)
        by_all = Counter(rating.system for rating in self._log.ratings) + Counter(chat.system for chat in recent)
        by_rater = Counter(rating.system for rating in self._log.ratings if rating.rater == rater)
        return min(self._models, key=lambda system: (by_all[system], by_rater[system], random.SystemRandom().random()))

    def _reply(self, chat: Chat, line: str) -> str:
        turns: list[dict[str, Any]] = [*(turn.model_dump() for turn in chat.turns), {"user": line}]
        for turn, last_reply in zip(turns, ["", *(turn.response for turn in chat.turns)], strict=True):
            turn["knowledge"] = self._topics.pool(chat.topic, [turn["user"], last_reply])
        return on_one_line(self._models[chat.system]({"topic": chat.topic, "turns": turns})["response"])

    def _offered(self, rater: str) -> list[str]:
        return shuffled(self._topics.names, rater, self._done(rater))[:OFFERED_TOPICS]

    def _done(self, rater: str) -> int:
        return sum(rating.rater == rater for rating in self._log.ratings)

    def _is_rated(self, rater: str, chat_id: str) -> bool:
        return any((rating.rater, rating.item) == (rater, _item_name(chat_id)) for rating in self._log.ratings)

    def _open_chat(self, rater: str, chat_id: str) -> Chat:
        if (chat := self._chats.get(rater)) is None or chat.id != chat_id:
            raise OutOfDateError("That chat is over. Please go on from here.")
        return chat

    def _keep(self, rater: str, chat: Chat) -> None:
        """On disk first, so that a failed write changes nothing."""
        write_open_chats(self._file, self._chats | {rater: chat})
        self._chats[rater] = chat


def _item_name(chat_id: str) -> str:
    return f"chat {chat_id}"
