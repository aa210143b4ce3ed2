"""The layout of `tables/*.yaml`. A file is one paper: its data, its training runs, and the tables that share them."""

from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, PositiveInt

from ..errors import InputError

Scale = Literal["paper", "small"]
Settings = dict[str, Any]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Data(_Strict):
    """A data set at one scale. Paths are inside the data folder."""

    recipe: Settings
    runs: dict[str, Settings] = {}  # what single runs change in it
    tests: dict[str, str]  # by the name of the paper's test set that each stands beside
    test_options: Settings = {}
    note: str  # goes with every figure
    source: str  # how to get the files


class Run(BaseModel):
    """The recipe keys that set a run apart, at both scales or at one, and these.

    `decoder_from` names another run here, which is trained first.
    """

    model_config = ConfigDict(extra="allow", frozen=True)

    label_share: float | None = None  # of the training turns
    search: str | None = None  # the method that finds the type system
    seeds: PositiveInt = 1  # how many times it is trained
    paper: Settings = {}
    small: Settings = {}

    def settings(self, scale: Scale) -> Settings:
        return {**(self.model_extra or {}), **getattr(self, scale)}


class Row(_Strict):
    label: str
    run: str | None = None
    test: Settings = {}  # options of the scoring
    paper: dict[str, list[float | None]] = {}  # by test set or "any", in the order of the table's metrics

    def published(self, test: str) -> list[float | None] | None:
        return self.paper.get(test) or self.paper.get("any")

    @property
    def is_quoted(self) -> bool:
        """Whether only the paper has this row."""
        return not self.run and not self.test


class Table(_Strict):
    title: str
    data: str
    metrics: dict[str, str]  # with their headings
    rows: dict[str, Row]
    differences: list[tuple[str, str]] = []
    note: str = ""


class Paper(_Strict):
    model_type: str
    unit: str  # what the bootstrap draws
    recipe: dict[Scale, Settings]
    data: dict[str, dict[Scale, Data]]
    runs: dict[str, Run]
    tables: dict[str, Table]


def all_tables() -> dict[str, Paper]:
    """Each table's name, and the paper that has it."""
    files = sorted(Path(__file__).with_name("tables").glob("*.yaml"), reverse=True)
    papers = [Paper.model_validate(yaml.safe_load(file.read_bytes())) for file in files]
    return {name: paper for paper in papers for name in paper.tables}


def find_table(name: str) -> tuple[Paper, Table]:
    papers = all_tables()
    if name not in papers:
        raise InputError(f"There is no table {name}. Choose from {', '.join(papers)}.")
    return papers[name], papers[name].tables[name]
