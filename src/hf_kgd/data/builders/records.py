"""The records of a JSON file too large to load, checked one at a time."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ...errors import InputError
from .sources import SourceFile

MAX_RECORD_CHARACTERS = 16_000_000

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
# What may follow each mark, where "v" is a record in the list and "" is the top of the file.
_MAY_FOLLOW = {"": "[v", "[": "v]", "v": ",]", ",": "v"}


class Layout(BaseModel):
    """A record of an official file. A number is accepted where text is expected."""

    # With a length to check, pydantic also refuses a lone surrogate, which Parquet cannot store.
    model_config = ConfigDict(coerce_numbers_to_str=True, str_max_length=MAX_RECORD_CHARACTERS)


AnyLayout = TypeVar("AnyLayout", bound=Layout)


class Skipped(NamedTuple):
    file: str
    record: str
    reason: str


@dataclass
class Report:
    """What a build left out, and what it counted."""

    skip_bad_records: bool = False
    skipped: dict[Skipped, None] = field(default_factory=dict)  # in order, and once if a file serves two splits
    counts: dict[str, Counter[str]] = field(default_factory=dict)

    def skip(self, file: str, record: str, reason: str) -> None:
        self.skipped[Skipped(file, record, reason)] = None

    def count(self, split: str) -> Counter[str]:
        return self.counts.setdefault(split, Counter())

    def checked(self, layout: type[AnyLayout], value: Any, file: SourceFile, record: str) -> AnyLayout | None:
        """`value` in its layout. A bad one stops the build, unless those are to be skipped."""
        try:
            return layout.model_validate(value)
        except ValidationError as error:
            reason = _reason(error.errors(include_input=False)[0])
        if not self.skip_bad_records:
            raise InputError(f"{file}, {record}: {reason}. Mend the record, or pass --skip-bad-records.")
        self.skip(file.name, record, reason)
        return None


def _reason(error: Any) -> str:
    steps = [f"item {step + 1}" if isinstance(step, int) else f'"{step}"' for step in error["loc"]]
    if error["type"] == "missing":
        return f"the key {steps.pop()} is missing" + (f" from {' '.join(steps)}" if steps else "")
    wanted = "Input should be an object" if error["type"] == "model_type" else error["msg"]
    problem = wanted.removeprefix("Value error, ").removeprefix("Input ")
    return " ".join([*(steps or ["it"]), problem])


def read_records(file: SourceFile) -> Iterator[Any]:
    """The items of a JSON list, or JSON values one after another.

    ijson would refuse NaN, which Python writes for an empty cell, and has no limit on nesting or size.
    """
    decoder, text, at, is_whole = json.JSONDecoder(), "", 0, False
    last, number = "", 1
    with file.open() as raw:
        stream = io.TextIOWrapper(raw, encoding="utf-8", newline="")
        while True:
            if not is_whole and len(text) - at < MAX_RECORD_CHARACTERS:
                try:
                    more = stream.read(MAX_RECORD_CHARACTERS)
                except UnicodeDecodeError:
                    raise InputError(
                        f"{file} is not UTF-8 text. Save it as UTF-8 JSON. If it is packed, end its name in its "
                        "format, such as .gz, .tgz or .zip."
                    ) from None
                text, at, is_whole = text[at:] + more, 0, len(more) < MAX_RECORD_CHARACTERS
                continue
            mark = _NOT_SPACE.search(text, at)
            if mark is None and is_whole:
                break
            if mark is None or mark.start() > at:
                at = mark.start() if mark else len(text)
                continue
            kind = mark.group() if mark.group() in ",]" or (mark.group() == "[" and not last) else "v"
            if kind not in _MAY_FOLLOW[last]:
                raise InputError(f"{file}, record {number}: this is not JSON, at {mark.group()!r}. Check its commas.")
            if kind == "v":
                value, at = _decode(decoder, text, at, is_whole, f"{file}, record {number}")
                yield value
                number, last = number + 1, last and "v"
            else:
                at, last = at + 1, kind.strip("]")
    if last:
        raise InputError(f"{file} is truncated: its list stops after record {number - 1}. Download or copy it again.")
    if number == 1:
        raise InputError(f"{file} is empty. It needs at least one record.")


def _decode(decoder: json.JSONDecoder, text: str, at: int, is_whole: bool, place: str) -> tuple[Any, int]:
    too_long = f"{place} is over the limit of {MAX_RECORD_CHARACTERS:,} characters. The file must be a list of records."
    try:
        value, end = decoder.raw_decode(text, at)
    except json.JSONDecodeError as error:
        ran_out = error.msg.startswith("Unterminated") or not text[error.pos :].rstrip()[len("\\u0000") :]
        if not ran_out:
            cause = f"{error.msg.removesuffix(' at')}, near {text[error.pos :][:30]!r}"
            raise InputError(f"{place}: this is not JSON ({cause}). Mend it.") from None
        truncated = f"{place}: the file is truncated, or its last record is not JSON. Download or copy it again."
        raise InputError(truncated if is_whole else too_long) from None
    except (RecursionError, ValueError):
        raise InputError(f"{place}: a value is too deeply nested or too long. Remove it.") from None
    if end - at > MAX_RECORD_CHARACTERS:
        raise InputError(too_long)
    return value, end
