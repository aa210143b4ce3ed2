"""A recipe: one flat YAML mapping, with command-line flags on top."""

import dataclasses
import difflib
import re
import typing
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ConfigDict, TypeAdapter, ValidationError

from ...data.rows import decode
from ...errors import InputError, first_line

_LENIENT = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
_ESCAPED_PATH = re.compile(r'"(?:[A-Za-z]:|\.{1,2})\\(?!\\)')  # YAML reads "C:\new" with a line break in it.
_BACKSLASHES = " Write a Windows path without quotes, or with /."
_TABS = " Use spaces in place of tabs."


class _Loader(yaml.SafeLoader):
    """No key takes a date, and one such as 2026-31-01 would stop the parser."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


class Recipe:
    """Values by key, each with the place it came from. A task takes them group by group."""

    def __init__(self, path: str | Path, flags: Sequence[str] = ()) -> None:
        self.path = Path(path)
        self.values: dict[str, Any] = {}
        self.places: dict[str, str] = {}
        self._spellings: dict[str, str] = {}  # for where text is meant: YAML reads 1.10 as 1.1, and 007 as 7
        self._read_file()
        self._read_flags(flags)

    def check_keys(self, known: Collection[str]) -> None:
        for key in self.values.keys() - known:
            close = difflib.get_close_matches(key, known, n=1)
            mend = f"Did you mean {close[0]}?" if close else "Remove it; docs/training.md lists the keys."
            raise InputError(f"{self.places[key]}: unknown key {key}. {mend}")

    def take(self, types: Mapping[str, Any]) -> dict[str, Any]:
        """The recipe's values for these keys, converted to their types."""
        return {key: self._converted(key, types[key]) for key in self.values if key in types}

    def build(self, cls: type) -> Any:
        """An instance of a dataclass from the keys that it declares."""
        values = self.take(field_types(cls))
        try:
            return cls(**values)
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.path}: {first_line(error)}.") from None

    def _converted(self, key: str, kind: Any) -> Any:
        value = self.values[key]
        # YAML makes a bool of `no`, also where text is meant. One item may stand for a list.
        text = {False: "no", True: "true"}[value] if isinstance(value, bool) else str(value)
        readings = [value, *([[]] if value is None else [] if isinstance(value, list | dict) else [text, [text]])]
        problem = ""
        for reading in readings:
            try:
                converted = TypeAdapter(kind, config=_LENIENT).validate_python(reading)
                is_text = type(converted) is str and not isinstance(value, bool)
                return self._spellings.get(key, converted) if is_text else converted
            except ValidationError as error:
                problem = problem or error.errors()[0]["msg"]
        raise InputError(f"{self.places[key]}: {key} is {value!r}. {problem}.")

    def _read_file(self) -> None:
        if not self.path.is_file():
            raise InputError(f"{self.path}: there is no such file. Check the path.")
        text = decode(self.path.read_bytes(), self.path).replace("\xa0", " ")  # as pasted from a web page
        try:
            tree, values = yaml.compose(text, _Loader), yaml.load(text, _Loader)
        except (yaml.YAMLError, RecursionError) as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or first_line(error)
            mend = _TABS if "'\\t'" in problem else _BACKSLASHES if "escape" in problem else ""
            raise InputError(
                f"{self.path}, line {mark.line + 1 if mark else 1}: this is not YAML: {problem}.{mend}"
            ) from None
        if tree is None or not isinstance(values, dict) or not values:
            raise InputError(f"{self.path} holds no settings. Write one `key: value` per line.")
        for node, value in tree.value:
            key, place = _key(str(node.value)), f"{self.path}, line {node.start_mark.line + 1}"
            if key in self.values:
                raise InputError(f"{place}: {key} is set twice. Keep one.")
            if getattr(value, "style", None) == '"' and _ESCAPED_PATH.match(text, value.start_mark.index):
                raise InputError(f"{place}: a backslash within double quotes is an escape.{_BACKSLASHES}")
            self.values[key], self.places[key] = values.get(str(node.value)), place
            if isinstance(value, yaml.ScalarNode):
                self._spellings[key] = value.value

    def _read_flags(self, flags: Sequence[str]) -> None:
        groups: list[list[str]] = []
        for flag in flags:
            if flag.startswith("--"):
                groups.append(flag[2:].split("=", 1))
            elif groups:
                groups[-1].append(flag)
            else:
                raise InputError(f"{flag} follows no flag. Write --key VALUE.")
        for name, *texts in groups:
            try:
                values = [yaml.load(text, _Loader) for text in texts] or [True]
            except yaml.YAMLError:
                values = list(texts)
            self.values[_key(name)] = values if len(values) > 1 else values[0]
            self.places[_key(name)] = f"--{name}"
            self._spellings.pop(_key(name), None)
            if len(texts) == 1 and not texts[0].startswith(("'", '"')):
                self._spellings[_key(name)] = texts[0]


def _key(name: str) -> str:
    return re.sub(r"[- ]", "_", name.strip().lower())


def field_types(cls: type) -> dict[str, Any]:
    """The types of a dataclass's arguments. One that its module imports only for type checkers stays unchecked."""
    fields = [field for field in dataclasses.fields(cls) if field.init]
    return {
        f.name: Any if isinstance(f.type, str | typing.ForwardRef) or "ForwardRef" in str(f.type) else f.type
        for f in fields
    }
