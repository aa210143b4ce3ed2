"""An assistant's results, as the JSON API and the MCP server both describe them."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict  # Before Python 3.12, pydantic needs this one.

DocumentPath = Annotated[str, Field(description="Names the document.")]
Start = Annotated[int, Field(description="The offset in the document's text, in Unicode code points.")]
End = Annotated[int, Field(description="The offset after the last character.")]
Page = Annotated[int | None, Field(description="A PDF's page or a deck's slide, from 1.")]


class Stretch(TypedDict):
    """A document's own words."""

    path: DocumentPath
    start: Start
    end: End
    text: str


class Answer(Stretch):
    """The exact answer, which lies in the first source."""

    page: Page


class Citation(Stretch):
    line: Annotated[int | None, Field(description="In plain text and Markdown, from 1.")]
    page: Page
    row: NotRequired[Annotated[int, Field(description="A spreadsheet's row.")]]
    ocr: NotRequired[Annotated[bool, Field(description="The text was recognised in a scan, and may have errors.")]]


class Source(Citation):
    """Sentences that the response quotes."""

    heading: str | None


class Passage(Citation):
    """A stretch of one section, of at most 1,000 characters."""

    headings: Annotated[list[str], Field(description="The outermost first.")]
    score: Annotated[float, Field(description="Its probability, against the other passages and 'no answer'.")]


class Entity(TypedDict):
    """A mention, linked to the knowledge base."""

    text: str
    path: Annotated[str | None, Field(description="Null for a mention in the question, whose offsets it then has.")]
    start: Start
    end: End
    entity: str | None
    title: str | None
    score: float
    types: list[str]


class Reply(TypedDict):
    status: Annotated[
        Literal["answered", "unsure", "not_found", "chat"],
        Field(description="Only 'answered' claims anything. 'chat' is the reply to a greeting or to thanks."),
    ]
    confidence: Annotated[float, Field(description="The chance that the first passage answers the question.")]
    response: str
    sources: Annotated[list[Source], Field(description="Empty unless the status is 'answered'.")]
    answer: Answer | None
    passages: Annotated[list[Passage], Field(description="The closest three, the best first.")]
    entities: Annotated[list[Entity], Field(description="Empty without a knowledge base.")]


def as_unicode(value: Any) -> Any:
    r"""A file's name need not be valid Unicode, but JSON in UTF-8 must be.

    >>> as_unicode([{"path": "caf\udce9.md", "start": 0}])
    [{'path': 'caf\\udce9.md', 'start': 0}]
    """
    if isinstance(value, dict):
        return {key: as_unicode(own) for key, own in value.items()}
    if isinstance(value, list):
        return [*map(as_unicode, value)]
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value
