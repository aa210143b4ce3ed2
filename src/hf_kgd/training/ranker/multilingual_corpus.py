"""Questions and documents in other languages, and unanswerable questions that are made from answerable ones."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...data.asking import AskedTurn, AskingRow, read_asking_rows
from .corpus import VALIDATION_ARTICLES, Scene, read_articles, sampled, spliced, squad_row

FOLDS = 5
_PARAGRAPH = re.compile(r"^(?!#+ ).*\S.*(?:\n.*\S.*)*\n*", re.MULTILINE)  # but not a heading
_XQUAD_PAIRS = (("de", "de"), ("zh", "zh"), ("en", "de"), ("en", "zh"), ("de", "en"), ("zh", "en"))
_XQUAD_QUESTIONS = 45  # of each pair


def multilingual_scenes(data: Path, own: Path, seed: int = 0) -> list[Scene]:
    """From validation data, and from the project's model-labelled questions in `own`."""
    rng = random.Random(seed)
    sources = {
        "languages": [row for _, row in read_asking_rows(data / "asking/languages-validation.jsonl.gz")],
        "xquad": [
            sampled(xquad_row(data, *pair, slice(VALIDATION_ARTICLES)), _XQUAD_QUESTIONS, rng) for pair in _XQUAD_PAIRS
        ],
    }
    for rows in sources.values():
        rows += [lacking for row in rows for lacking in [*without_paragraphs(row)][:2]]
    sources["short"] = [row for _, row in read_asking_rows(own / "other-languages.jsonl")]
    return [Scene(name, row.documents, spliced(row, [], rng)) for name, rows in sources.items() for row in rows]


def xquad_row(data: Path, asked_in: str, written_in: str, articles: slice) -> AskingRow:
    """XQuAD's questions in one language, about its articles in another. The English ones come from SQuAD."""
    asked, written = (_xquad_articles(data, language)[articles] for language in (asked_in, written_in))
    questions = {qa["id"]: qa["question"] for qa in _questions(asked)}
    for qa in _questions(written):
        qa["question"] = questions[qa["id"]]
    return squad_row(written)


def without_paragraphs(row: AskingRow) -> Iterator[AskingRow]:
    """Folders that each lack every fifth paragraph, with the one-turn conversations that this leaves unanswerable.

    A document that has only headings left goes too.
    """
    paragraphs = [(name, found) for name, text in row.documents.items() for found in _PARAGRAPH.finditer(text)]
    for fold in range(FOLDS):
        gone, documents = paragraphs[fold::FOLDS], dict(row.documents)
        for name, found in reversed(gone):
            documents[name] = documents[name][: found.start()] + documents[name][found.end() :]
        conversations = [
            [AskedTurn(user=turn.user, evidence=[])]
            for turn, *_ in row.conversations
            if turn.evidence
            and all(
                any(name == own.document and found.start() <= own.start < found.end() for name, found in gone)
                for own in turn.evidence
            )
        ]
        documents = {name: text for name, text in documents.items() if _PARAGRAPH.search(text)}
        if documents and conversations:
            yield AskingRow(id=f"{row.id} fold {fold}", documents=documents, conversations=conversations)


def _xquad_articles(data: Path, language: str) -> list[Any]:
    if language != "en":
        return read_articles(data / f"qa/xquad-{language}.json.gz")
    translated = {qa["id"] for qa in _questions(_xquad_articles(data, "de"))}
    articles = read_articles(data / "qa/squad-dev.json.gz")
    for article in articles:
        for paragraph in article["paragraphs"]:
            paragraph["qas"] = [qa for qa in paragraph["qas"] if qa["id"] in translated]
        article["paragraphs"] = [paragraph for paragraph in article["paragraphs"] if paragraph["qas"]]
    return articles


def _questions(articles: list[Any]) -> Iterator[Any]:
    return (qa for article in articles for paragraph in article["paragraphs"] for qa in paragraph["qas"])
