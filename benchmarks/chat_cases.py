"""The documents and conversations on which the assistant is fitted and measured."""

import csv
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

import hf_kgd
from hf_kgd.assistant.assistant import SAMPLE
from hf_kgd.data.rows import read_rows
from hf_kgd.models.skt.dialogue_rows import Turn

OWN_DATA = Path(__file__).with_name("chat_data")
VALIDATION_ARTICLES = 8


class Case(NamedTuple):
    measure: str
    line: str
    answers: list[str]  # none if the line should be declined
    moves_on: bool = True  # or else the next case has the same past as this one

    def held_by(self, text: str) -> bool:
        return any(" ".join(answer.split()) in " ".join(text.split()) for answer in self.answers)


class Scene(NamedTuple):
    path: Path
    conversations: list[list[Case]]


class Quoting(hf_kgd.Assistant):
    """Replies with the source itself. Generation is most of a turn's cost, and few measures need it."""

    def _write(self, turn: Turn, probability: float) -> str:
        return turn.knowledge[0].text


def read_articles(file: Path) -> list[Any]:
    return next(read_rows(file))[1]["data"]


def split_articles(data: Path, split: str) -> list[Any]:
    articles = read_articles(data / "qa/squad-dev.json.gz")
    return articles[VALIDATION_ARTICLES:] if split == "test" else articles[:VALIDATION_ARTICLES]


def write_articles(articles: list[Any], folder: Path) -> None:
    for number, article in enumerate(articles):
        text = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"])
        # Numbered, so that no file's name helps.
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")


def questions_of(articles: list[Any]) -> list[Any]:
    return [qa for article in articles for paragraph in article["paragraphs"] for qa in paragraph["qas"]]


def as_case(measure: str, qa: Any) -> Case:
    return Case(measure, qa["question"], [answer["text"] for answer in qa["answers"]])


def shuffled(articles: list[Any], folder: Path, count: int) -> Iterator[Scene]:
    """All articles in one folder, and their questions in one conversation."""
    yield Scene(folder, [[as_case("shuffled", qa) for qa in random.Random(0).sample(questions_of(articles), count)]])


def one_article(articles: list[Any], folder: Path, count: int) -> Iterator[Scene]:
    """Each article alone, with its own questions mixed among as many about the others."""
    rng, each = random.Random(1), -(-count // len(articles))
    for number, article in enumerate(articles):
        cases = [as_case("own article", qa) for qa in rng.sample(questions_of([article]), each)]
        others = rng.sample(questions_of(articles[:number] + articles[number + 1 :]), each)
        cases += [Case("other articles", qa["question"], []) for qa in others]
        yield Scene(folder / f"{number}.txt", [rng.sample(cases, len(cases))])


def follow_ups(articles: list[Any], folder: Path) -> Iterator[Scene]:
    """A question, then a second one: once with a pronoun for its subject, and once as SQuAD has it."""
    by_id, conversations = {qa["id"]: qa for qa in questions_of(articles)}, []
    with (OWN_DATA / "follow_ups.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["first"] in by_id:
                full = as_case("follow-up in full", by_id[row["second"]])
                short = Case("follow-up by pronoun", row["line"], full.answers, moves_on=False)
                conversations.append([as_case("opening", by_id[row["first"]]), short, full])
    yield Scene(folder, conversations)


def everyday(split: str) -> Iterator[Scene]:
    """Short documents, and questions in other words than theirs."""

    def case(line: str, answer: str | None) -> Case:
        return Case("everyday", line, [answer]) if answer else Case("everyday, unanswerable", line, [])

    for name, talks in yaml.safe_load((OWN_DATA / "everyday.yaml").read_bytes())[split].items():
        conversations = [[case(*pair) for pair in talk.items()] for talk in talks]
        yield Scene(SAMPLE if name == "sample" else OWN_DATA / name, conversations)
