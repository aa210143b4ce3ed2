"""Holl-E (Moghe et al., 2018) as dialogue rows."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from ...errors import InputError
from .base import DIALOGUE_FEATURES, SourceBuilder, SourceConfig
from .holle_pool import COMMENTS, FACTS, NOTHING, PLOT, REVIEW, Entry, Pool, sentences
from .records import Layout, read_records
from .sources import SourceFile, find_splits, name_words, plain_split

logger = logging.getLogger(__name__)

_MULTI = "test_multi_reference"
_REFERENCE_KEY = re.compile(r"ts_(\d{1,9})_(\d{1,9})")


def _text(value: Any) -> Any:
    return "" if value is None or value != value else value  # NaN is an empty cell


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[list[Text], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


class FactTable(Layout):
    box_office: Texts = Field(default_factory=list)
    awards: Texts = Field(default_factory=list)
    taglines: Texts = Field(default_factory=list)
    similar_movies: Texts = Field(default_factory=list)


class Documents(Layout):
    plot: Text
    review: Text
    comments: Texts
    fact_table: Annotated[FactTable, BeforeValidator(lambda value: _text(value) or {})]

    def entries(self) -> Iterator[Entry]:
        prose = (PLOT, "plot", [self.plot]), (REVIEW, "review", [self.review]), (COMMENTS, "comments", self.comments)
        for document, part, texts in prose:
            yield from (Entry(document, part, sentence) for text in texts for sentence in sentences(text))
        for key, facts in self.fact_table:
            yield from (Entry(FACTS, key.replace("_", " "), fact.strip()) for fact in facts if fact.strip())


class Chat(Layout):
    chat_id: str
    movie_name: str
    chat: list[str]
    spans: list[Text]
    labels: list[int]
    documents: Documents

    @model_validator(mode="after")
    def _labels_every_reply(self) -> "Chat":
        if min(len(self.spans), len(self.labels)) < len(self.chat) // 2 * 2:
            raise ValueError('should have one of "spans" and one of "labels" for each utterance of "chat"')
        return self


class References(Layout):
    responses: list[str]
    spans: list[Text]

    @model_validator(mode="after")
    def _pairs_up(self) -> "References":
        if len(self.responses) != len(self.spans):
            raise ValueError('should have as many "spans" as "responses"')
        return self


def chat_turns(chat: Chat, references: dict[int, References]) -> list[dict[str, Any]]:
    """A turn for each reply of the second speaker. An odd chat's last line has none, and is left out."""
    pool = Pool(chat.documents.entries())
    knowledge = [{"title": f"{chat.movie_name}: {entry.part}", "text": entry.text} for entry in pool.entries]
    turns = []
    for number, at in enumerate(range(1, len(chat.chat), 2)):
        reply, span = chat.chat[at], chat.spans[at]
        labels, replies = _labels(pool, span, reply, chat.labels[at]), [reply]
        if others := references.get(number):
            replies += others.responses
            for other_reply, other_span in zip(others.responses, others.spans, strict=True):
                # An empty span here is a blank cell of the fact table, not a reply without knowledge.
                if other_span.strip() and other_span != span:
                    labels += _labels(pool, other_span, other_reply, None)
        turn = {"user": chat.chat[at - 1], "response": reply, "knowledge": knowledge}
        other_replies = [text for text in list(dict.fromkeys(replies))[1:] if text.strip()]
        turns.append({**turn, "labels": list(dict.fromkeys(labels)), "references": other_replies})
    return turns


def _labels(pool: Pool, span: str, reply: str, document: int | None) -> list[int]:
    if not span.strip():
        return [-1]
    return pool.covering(span, reply, document) or ([-1] if document == NOTHING else pool.nearest(span, document))


def split_of(name: str) -> str | None:
    return _MULTI if {"multi", "multireference"} & set(name_words(name)) else plain_split(name)


@dataclass
class HolleConfig(SourceConfig):
    skip_bad_records: bool = False


class HolleBuilder(SourceBuilder):
    NAME = "holle"
    BUILDER_CONFIG_CLASS = HolleConfig
    FEATURES = DIALOGUE_FEATURES
    SPLITS = ("train", "validation", "test", _MULTI)

    def find_splits(self, download_manager: Any) -> dict[str, tuple[SourceFile, SourceFile | None]]:
        """Each split's chats, and its further references."""
        if self.config.source is None:
            raise InputError(
                "Holl-E cannot be downloaded by a program. Save train_data.json, dev_data.json and test_data.json (the "
                "main_data form) and multi_reference_test.json from the Google Drive folder that "
                "https://github.com/nikitacs16/Holl-E links to, and give their folder as --source."
            )
        files = find_splits(Path(self.config.source), split_of)
        if _MULTI in files and "test" not in files:
            raise InputError(
                f"{files[_MULTI]} holds only further replies to the test chats. "
                "Put test_data.json beside it, and give their folder as --source."
            )
        if "test" in files and _MULTI not in files:
            logger.warning(f"There is no {_MULTI} split: the source lacks multi_reference_test.json.")
        return {split: (files["test"], file) if split == _MULTI else (file, None) for split, file in files.items()}

    def rows(self, split: str, source: tuple[SourceFile, SourceFile | None]) -> Iterator[dict[str, Any]]:
        file, references_file = source
        references = self._references(references_file) if references_file else {}
        for number, record in enumerate(read_records(file), 1):
            chat = self.report.checked(Chat, record, file, f"record {number}")
            if chat is None:
                continue
            own = references.get(number - 1, {})
            if turns := chat_turns(chat, own):
                self.report.count(split)["unanswered_last_lines"] += len(chat.chat) % 2
                yield {"id": chat.chat_id, "topic": chat.movie_name, "turns": turns}
            else:
                self.report.skip(file.name, f"record {number}", "the chat has no reply")
            for turn in range(len(turns)):
                own.pop(turn, None)
        if references_file:
            for key in (f"ts_{index}_{turn}" for index, unused in references.items() for turn in unused):
                self.report.skip(references_file.name, key, "the test chats have no such turn")

    def _references(self, file: SourceFile) -> dict[int, dict[int, References]]:
        """By the test chat's position, then by turn."""
        found: dict[int, dict[int, References]] = defaultdict(dict)
        for table in read_records(file):
            for key, value in table.items() if isinstance(table, dict) else [("a list", table)]:
                if not (place := _REFERENCE_KEY.fullmatch(key)):
                    raise InputError(f"{file} must be an object with keys such as ts_0_0, not {key[:40]!a}. Check it.")
                if references := self.report.checked(References, value, file, key):
                    found[int(place[1])][int(place[2])] = references
        return found
