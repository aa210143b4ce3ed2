"""The bodies of requests and responses. Each field's docstring goes into the OpenAPI description."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ...assistant.indexing.sources import LONE_SURROGATE
from ...assistant.limits import MAX_LINE_LENGTH, MAX_RESULTS
from ..results import Stretch


def _whole_characters(value: Any) -> Any:
    """A browser can send half an emoji."""
    return LONE_SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _whole_number(value: Any) -> Any:
    """JSON does not tell 3.0 from 3."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Line = Annotated[str, Field(min_length=1, max_length=MAX_LINE_LENGTH), BeforeValidator(_whole_characters)]


class Schema(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Request(Schema):
    model_config = ConfigDict(extra="forbid", strict=True)  # A misspelt field would else be ignored in silence.


class Question(Request):
    question: Line = Field(examples=["Who built the lighthouse?"])
    conversation: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    """A name of your choice. Questions that share it may refer to one another. Without it, each stands alone."""


class Query(Request):
    query: Line = Field(examples=["ticket prices"])
    k: Annotated[int, Field(ge=1, le=MAX_RESULTS), BeforeValidator(_whole_number)] = 10
    """The most passages to give."""


class Listed(Schema):
    path: str
    uploaded: bool
    size: int | None = None
    """An upload's bytes."""
    warning: str = ""
    """Which part of an upload could not be read."""


class Listing(Schema):
    documents: list[Listed]
    total: int
    """How many match, before `offset` and `limit`."""
    skipped: list[str]
    """Why files among the server's were left out: the first 100."""


class Text(Stretch):
    length: Annotated[int, Field(description="Of the whole document.")]


class Marks(Schema):
    pages: int
    """How many the PDF has."""
    boxes: list[tuple[float, float, float, float]]
    """Each line's left, top, right and bottom, as fractions of the page's picture. A scanned page has none."""


class Limits(Schema):
    question_characters: int
    files: int
    bytes: int
    characters: int
    """`files`, `bytes` and `characters` count all of a visitor's uploads."""
    idle_seconds: int
    """After this long without a request, a visitor's uploads are dropped."""
    suffixes: list[str]


class Status(Schema):
    ready: bool
    """Whether a question is answered at once. If not, it waits."""
    waiting_for: Literal["models", "reading", "downloading", "embedding"] | None
    """A long `embedding` goes on while the server is ready. Until its end, a question must share a word with its
    answer."""
    done: int
    total: int
    """Files while reading, and passages while embedding. 0 if unknown."""
    run_id: str
    """Changes when the server is restarted."""
    sample: bool
    """Whether the server's document is the sample."""
    uploads: list[Listed]
    limits: Limits


class Refusal(Schema):
    detail: str
    """What is wrong, and how to mend it."""
    needs_encoding: bool = False
    """Whether the file may be added if its `encoding` is named."""
