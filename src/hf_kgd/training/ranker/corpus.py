"""The conversations that the assistant's scorers are fitted on."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...data.asking import AskedTurn, AskingRow, Evidence, read_asking_rows
from ...data.rows import read_rows

VALIDATION_ARTICLES = 8  # of SQuAD's development set. The others are for reporting.
_SPLICED, _OFF_TOPIC = 0.4, 0.03


class Scene(NamedTuple):
    """One folder. Each turn comes with whether it follows up on the one before."""

    source: str
    documents: dict[str, str]
    conversations: list[list[tuple[AskedTurn, bool]]]


def training_scenes(data: Path, own: Path, seed: int = 0) -> list[Scene]:
    """`data` is the data folder, and `own` holds the project's model-labelled questions."""
    rng = random.Random(seed)

    def rows(name: str) -> list[AskingRow]:
        return [row for _, row in read_asking_rows(data / f"asking/{name}.jsonl.gz")]

    articles = read_articles(data / "qa/squad-dev.json.gz")[:VALIDATION_ARTICLES]
    titles = {article["title"] for article in articles}
    with_near_misses = [own for own in read_articles(data / "qa/squad2-dev-part.json.gz") if own["title"] in titles]
    sources = {
        "everyday": _with_own_questions(rows("everyday-validation"), own / "everyday-questions.jsonl"),
        "short": [row for _, row in read_asking_rows(own / "short-documents.jsonl")],
        "forum": [sampled(row, 16, rng) for row in rows("forum-train")[:14]],
        "follow-ups": rows("follow-ups-train")[:120],
        "search": rows("search-train")[:5],
        "tables": rows("tables-validation")[:60],
        "squad": [sampled(squad_row(articles, 25), 160, rng), sampled(squad_row(with_near_misses, 25), 160, rng)],
        "near misses": [row for _, row in read_asking_rows(own / "near-misses.jsonl")],
    }
    strays = {name: [talk[0].user for row in own for talk in row.conversations] for name, own in sources.items()}
    scenes = [
        Scene(name, row.documents, spliced(row, strays["forum" if name == "search" else "search"], rng))
        for name, own in sources.items()
        for row in own
        if row.conversations
    ]
    # In a short note some sentence always leads, also for a question that has nothing to do with it.
    for scene in (scene for scene in scenes if scene.source in ("short", "near misses")):
        lines = rng.sample(strays["search"], 2) + rng.sample(strays["squad"], 1)
        scene.conversations.extend([(AskedTurn(user=line, evidence=[]), False)] for line in lines)
    return scenes


def training_questions(data: Path) -> dict[str, list[AskedTurn]]:
    """Every turn of the training files, by source."""
    files = {name: data / f"asking/{name}-train.jsonl.gz" for name in ("forum", "follow-ups", "search")}
    return {
        name: [turn for _, row in read_asking_rows(file) for conversation in row.conversations for turn in conversation]
        for name, file in files.items()
    }


def read_articles(file: Path) -> list[Any]:
    return next(read_rows(file))[1]["data"]


def squad_row(articles: Sequence[Any], paragraphs: int | None = None) -> AskingRow:
    """Each question is a conversation. The files are numbered, so that no name helps."""
    documents, conversations = {}, []
    for number, article in enumerate(articles):
        name, text = f"{number}.txt", ""
        for paragraph in article["paragraphs"][:paragraphs]:
            for qa in paragraph["qas"]:
                starts = [(len(text) + answer["answer_start"], answer["text"]) for answer in qa["answers"]]
                evidence = [Evidence(document=name, start=start, end=start + len(own)) for start, own in starts]
                answers = [answer["text"] for answer in qa["answers"]]
                conversations.append([AskedTurn(user=qa["question"].strip(), evidence=evidence, answers=answers)])
            text += paragraph["context"] + "\n\n"
        documents[name] = text
    return AskingRow(documents=documents, conversations=conversations)


def sampled(row: AskingRow, count: int, rng: random.Random) -> AskingRow:
    return row.model_copy(update={"conversations": rng.sample(row.conversations, min(count, len(row.conversations)))})


def _with_own_questions(rows: list[AskingRow], file: Path) -> list[AskingRow]:
    """The file holds offsets into the rows' documents, and none of their text."""
    by_id = {row.id: row for row in rows}
    for conversation in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
        row = by_id[conversation["row"]]
        for turn in conversation["turns"]:
            text = row.documents[turn["evidence"][0]["document"]] if turn["evidence"] else ""
            turn["answers"] = [text[start:end] for start, end in turn["answer_spans"]]
        row.conversations.append([*map(AskedTurn.model_validate, conversation["turns"])])
    return rows


def spliced(row: AskingRow, strays: list[str], rng: random.Random) -> list[list[tuple[AskedTurn, bool]]]:
    """People change the subject without starting afresh, and ask what is far from the documents."""
    joined: list[list[tuple[AskedTurn, bool]]] = []
    for conversation in rng.sample(row.conversations, len(row.conversations)):
        if not joined or rng.random() > _SPLICED:
            joined.append([])
        joined[-1] += _with_follow_ups(conversation)
        if strays and rng.random() < _OFF_TOPIC:
            joined[-1].append((AskedTurn(user=rng.choice(strays), evidence=[]), False))
    return joined


def _with_follow_ups(conversation: list[AskedTurn]) -> Iterator[tuple[AskedTurn, bool]]:
    """A later turn follows up, unless its evidence is in another document than the last."""
    documents = set[str]()
    for number, turn in enumerate(conversation):
        own = {evidence.document for evidence in turn.evidence}
        yield turn, number > 0 and (not own or not documents or bool(own & documents))
        documents = own or documents
