"""What a PDF's page is read into, from its text or by OCR."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Word(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(eq=False, slots=True)
class Line:
    """In points, along the line's own direction of writing. `y` grows down the page."""

    words: list[Word]
    y: float
    size: float
    is_bold: bool
    page: int
    is_field: bool = False  # of a form, with its label
    bold_starts: tuple[float, ...] = ()  # the left edges of the bold words that open it or follow a wide gap
    text: str = field(init=False)
    left: float = field(init=False)
    right: float = field(init=False)

    def __post_init__(self) -> None:
        self.text = " ".join([word.text for word in self.words])
        self.left, self.right = self.words[0].left, self.words[-1].right


class Page(NamedTuple):
    lines: list[Line]
    is_picture: bool
    ocr: bool = False
