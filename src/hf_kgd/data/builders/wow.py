"""Wizard of Wikipedia (Dinan et al., 2019) as dialogue rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from pydantic import field_validator, model_validator

from .base import DIALOGUE_FEATURES, SourceBuilder, SourceConfig
from .records import Layout, read_records
from .sources import SourceFile, archive_splits, download, find_splits, name_words, plain_split

_NO_PASSAGE = "no_passages_used"


class Utterance(Layout):
    speaker: str
    text: str
    retrieved_passages: list[dict[str, list[str]]]  # found by searching for `text`
    checked_sentence: dict[str, str] | None = None
    checked_passage: dict[str, str] | None = None

    @property
    def is_wizard(self) -> bool:
        return "wizard" in self.speaker.lower()

    @field_validator("speaker")
    @classmethod
    def _is_one_of_the_two(cls, speaker: str) -> str:
        if "wizard" not in speaker.lower() and "apprentice" not in speaker.lower():
            raise ValueError("should name the Wizard or the Apprentice")
        return speaker

    @model_validator(mode="after")
    def _has_the_wizards_choice(self) -> "Utterance":
        if self.is_wizard and self.checked_sentence is None:
            raise ValueError('lacks the key "checked_sentence", which is {} for no knowledge')
        return self


class Conversation(Layout):
    chosen_topic: str
    chosen_topic_passage: list[str]
    dialog: list[Utterance]


def wizard_turns(conversation: Conversation, parlai_turns: bool = False) -> list[dict[str, Any]]:
    """A turn for each of the wizard's utterances."""
    turns: list[dict[str, Any]] = []
    said: list[str] = []
    from_apprentice: list[dict[str, list[str]]] = []
    from_wizard: list[dict[str, list[str]]] = []
    for utterance in conversation.dialog:
        if not utterance.is_wizard:
            said.append(utterance.text)
            from_apprentice = utterance.retrieved_passages
            continue
        passages = {conversation.chosen_topic: conversation.chosen_topic_passage}
        for retrieved in *from_apprentice, *from_wizard:
            for title, sentences in retrieved.items():
                passages.setdefault(title, sentences)
        pool = [{"title": title, "text": text} for title, sentences in passages.items() for text in sentences]
        turn = {"user": " ".join(said), "response": utterance.text, "knowledge": pool}
        turns.append({**turn, "labels": _labels(utterance, pool), "references": []})
        # Added after the turn: these passages were retrieved with the reply, and would leak it into its own pool.
        said, from_wizard = [], utterance.retrieved_passages
    return turns[:-1] if parlai_turns and turns and conversation.dialog[0].is_wizard else turns


def _labels(utterance: Utterance, pool: list[dict[str, str]]) -> list[int]:
    """Each place of the checked sentence, its checked passage first. One outside the pool is never put in."""
    gold = next(iter((utterance.checked_sentence or {}).values()), _NO_PASSAGE)
    if gold in (_NO_PASSAGE, ""):
        return [-1]
    titles = (utterance.checked_passage or {}).values()
    places = [index for index, entry in enumerate(pool) if entry["text"].strip() == gold.strip()]
    return sorted(places, key=lambda index: pool[index]["title"] not in titles)


def split_of(name: str) -> str | None:
    """
    >>> split_of("valid_topic_split.json"), split_of("test-seen.json"), split_of("topic_splits.json")
    ('validation_unseen', 'test_seen', None)
    """
    split, words = plain_split(name), set(name_words(name))
    if split in ("validation", "test") and words & {"topic", "unseen"}:
        return f"{split}_unseen"
    if split in ("validation", "test") and words & {"random", "seen"}:
        return f"{split}_seen"
    return split


@dataclass
class WowConfig(SourceConfig):
    parlai_turns: bool = False  # drop the last turn of each dialogue that the wizard opens
    skip_bad_records: bool = False


class WowBuilder(SourceBuilder):
    NAME = "wow"
    BUILDER_CONFIG_CLASS = WowConfig
    FEATURES = DIALOGUE_FEATURES
    SPLITS = ("train", "validation", "validation_seen", "validation_unseen", "test", "test_seen", "test_unseen")
    DOWNLOADS: ClassVar = {
        "http://parl.ai/downloads/wizard_of_wikipedia/wizard_of_wikipedia.tgz": (
            "2a549627a83fea745efa2076a41d1c0078ad002ab2b54eae6a4e3d3d66ae24b7"
        )
    }

    def find_splits(self, download_manager: Any) -> dict[str, SourceFile]:
        if self.config.source is not None:
            return find_splits(Path(self.config.source), split_of)
        [archive] = download(download_manager, self.DOWNLOADS)
        return archive_splits(archive, split_of)

    def rows(self, split: str, source: SourceFile) -> Iterator[dict[str, Any]]:
        for number, record in enumerate(read_records(source), 1):
            conversation = self.report.checked(Conversation, record, source, f"record {number}")
            if conversation is None:
                continue
            if turns := wizard_turns(conversation, self.config.parlai_turns):
                yield {"id": f"{split}-{number}", "topic": conversation.chosen_topic, "turns": turns}
            else:
                self.report.skip(source.name, f"record {number}", "the wizard has no turn to keep")
