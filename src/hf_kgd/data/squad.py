"""Question-answering rows, from the official nested SQuAD JSON or the Hub's columns."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..models.gnr.answers import answer_columns, find_answer
from ..models.gnr.processing_gnr import check_context, check_question
from .rows import read_rows

logger = logging.getLogger(__name__)

Row = dict[str, Any]  # the Hub's columns, and "place" for messages


def read_questions(
    source: str | Path,
    split: str = "train",
    limit: int | None = None,
    articles: slice = slice(None),
    whole_articles: bool = False,
) -> list[Row]:
    """The first `limit` questions, checked.

    In the nested layout, `articles` chooses among the articles, and with `whole_articles` a question's context is all
    of its article's paragraphs, joined by blank lines.
    """
    return list(read_questions_lazily(source, split, limit, articles, whole_articles))


def read_questions_lazily(
    source: str | Path,
    split: str = "train",
    limit: int | None = None,
    articles: slice = slice(None),
    whole_articles: bool = False,
    other_columns: Sequence[str] = (),
) -> Iterator[Row]:
    """`read_questions`, a row at a time. A nested file is one JSON value, and so is still read whole.

    The `other_columns` are passed on unchecked, as `None` where a row lacks them.
    """

    def flattened() -> Iterator[tuple[str, Any]]:
        for place, row in read_rows(source, split):
            if isinstance(row, Mapping) and "data" in row and "question" not in row:
                yield from _unnest(row["data"], str(source), articles, whole_articles)
            elif whole_articles or articles != slice(None):
                raise InputError(f"{place}: only the official nested SQuAD layout has articles. Use such a file.")
            else:
                yield place, row

    number = 0
    for number, (place, row) in enumerate(islice(flattened(), limit), 1):
        yield _checked(row, place, number) | {column: row.get(column) for column in other_columns}
    if not number:
        raise InputError(f"{source} holds no questions. It needs at least one.")


def check_questions(rows: Iterable[Any], name: str) -> list[Row]:
    """The same check for rows in memory, which errors call `name`."""
    return list(check_questions_lazily(rows, name))


def check_questions_lazily(rows: Iterable[Any], name: str) -> Iterator[Row]:
    return (_checked(row, f"{name}, row {number}", number) for number, row in enumerate(rows, 1))


def repair_offsets(rows: list[Row]) -> list[Row]:
    """The rows with only their first answer, the one that is learned, at the occurrence nearest to its offset."""
    result, missing, mended = [], [], 0
    for row in rows:
        if row["answers"]["text"]:
            text, stated = row["answers"]["text"][0], row["answers"]["answer_start"][0]
            span = find_answer(row["context"], text, stated)
            if span is None:
                missing.append(row)
                continue
            mended += stated is None or not row["context"].startswith(text, stated) or stated < 0
            row = {**row, "answers": {"text": [row["context"][slice(*span)]], "answer_start": [span[0]]}}
        result.append(row)
    if missing:
        first, others = missing[0], ", ".join(row["id"] for row in missing[1:11]) + ", ..." * (len(missing) > 11)
        raise InputError(
            f"{first['place']}: the answer {first['answers']['text'][0][:60]!r} of id {first['id']} is not in its "
            "context. Copy it from the context exactly, or remove the question."
            + (f" The same goes for {len(missing) - 1:,} more: {others}" if others else "")
        )
    if mended:
        logger.warning(
            f"Mended {mended:,} of {len(rows):,} answer offsets, which did not point at their answer's text."
        )
    return result


def _unnest(data: Any, source: str, articles: slice, whole_articles: bool) -> Iterator[tuple[str, Any]]:
    place = source
    try:
        for article_number, article in list(enumerate(data, 1))[articles]:
            if "question" in article:  # the Hub's columns under "data", as transformers' examples write them
                yield f"{source}, row {article_number}", article
                continue
            place, offset = f"{source}, article {article_number}", 0
            whole = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"]) if whole_articles else None
            for paragraph_number, paragraph in enumerate(article["paragraphs"], 1):
                place = f"{source}, article {article_number}, paragraph {paragraph_number}"
                for question in paragraph["qas"]:
                    answers = answer_columns(
                        [] if question.get("is_impossible") is True else question["answers"], offset
                    )
                    context = whole or paragraph["context"]
                    yield place, {**question, "title": article.get("title"), "context": context, "answers": answers}
                offset += whole_articles * (len(paragraph["context"]) + 2)
    except KeyError as error:
        raise InputError(f'{place}: "{error.args[0]}" is missing. Add it, as in the official SQuAD files.') from None
    except (TypeError, AttributeError, ValueError):
        raise InputError(
            f'{place}: this is not the SQuAD layout. "data", "paragraphs", "qas" and "answers" are lists of objects, '
            'and an answer has a "text" and a whole number "answer_start".'
        ) from None


def _checked(row: Any, place: str, number: int) -> Row:
    if not isinstance(row, Mapping):
        raise InputError(f'{place}: a row must be an object with "question", "context" and "answers".')
    place, row_id = row.get("place", place), str(number if row.get("id") is None else row["id"])
    try:
        for key in ("question", "context", "answers"):
            if row.get(key) is None:
                raise ValueError(f'"{key}" is missing. A row needs "question", "context" and "answers".')
        check_question(row["question"])
        check_context(row["context"])
        answers = answer_columns(row["answers"])
    except ValueError as error:
        raise InputError(f"{place}, id {row_id}: {error}") from None
    return {"id": row_id, "question": row["question"], "context": row["context"], "answers": answers, "place": place}
