"""The chats that are not yet rated, in a file beside the ratings, so that they outlive the server."""

import json
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from ...data.atomic import atomic_path
from ...errors import InputError

FORMAT_VERSION = 1


class Exchange(BaseModel):
    user: str
    response: str


class Chat(BaseModel):
    id: str
    system: str
    topic: str
    started: float  # in Unix time
    turns: list[Exchange] = []


_CHATS = TypeAdapter(dict[str, Chat])  # by rater


def read_open_chats(path: Path) -> dict[str, Chat]:
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
        version = content["format_version"]
        if version == FORMAT_VERSION:
            return _CHATS.validate_python(content["chats"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged. Delete it, which loses only the chats that are not yet rated.") from None
    raise InputError(f"{path} has format version {version}, and ours is {FORMAT_VERSION}. Upgrade hf-kgd.")


def write_open_chats(path: Path, chats: dict[str, Chat]) -> None:
    if not chats:
        path.unlink(missing_ok=True)
        return
    content = {"format_version": FORMAT_VERSION, "chats": _CHATS.dump_python(chats)}
    with atomic_path(path) as file:
        file.write_text(json.dumps(content) + "\n", encoding="utf-8")
