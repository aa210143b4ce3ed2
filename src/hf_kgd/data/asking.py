"""Asking rows: a folder of documents, and conversations about it with the evidence for each turn."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError, model_validator

from ..errors import InputError
from .rows import read_rows


class Evidence(BaseModel):
    document: str
    start: int
    end: int


class AskedTurn(BaseModel):
    user: str
    evidence: list[Evidence]  # Any one span is correct. With none, the question is unanswerable.
    answers: list[str] = []

    def overlaps_evidence(self, document: str, start: int, end: int) -> bool:
        return any(own.document == document and own.start < end and start < own.end for own in self.evidence)


class AskingRow(BaseModel):
    id: str | int | None = None
    documents: dict[str, str]
    conversations: list[list[AskedTurn]]

    @model_validator(mode="after")
    def _evidence_is_in_the_documents(self) -> "AskingRow":
        for turn in (turn for conversation in self.conversations for turn in conversation):
            for own in turn.evidence:
                if own.document not in self.documents:
                    raise ValueError(f"the evidence for {turn.user!r} is in {own.document}, which `documents` lacks")
                if not 0 <= own.start < own.end <= (length := len(self.documents[own.document])):
                    raise ValueError(
                        f"the evidence for {turn.user!r} is not a span within its {length} characters of text"
                    )
        return self


def read_asking_rows(source: str | Path, split: str = "test") -> Iterator[tuple[str, AskingRow]]:
    for place, row in read_rows(source, split):
        try:
            yield place, AskingRow.model_validate(row)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = ": ".join(
                filter(None, (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")))
            )
            layout = '{"documents": {"a.md": "..."}, "conversations": [[{"user": "...", "evidence": []}]]}'
            raise InputError(f"{place}: {cause}. Write a row as {layout}.") from None
