"""The forms in which callers hand over dialogues: rows, columns of rows, and chats with their documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from torch.utils.data import Dataset, IterableDataset

from .dialogue_rows import Dialogue, Row, as_list, parse_dialogue

_INSTRUCTIONS = ("system", "developer")


def is_one_dialogue(inputs: Any) -> bool:
    """Whether these are a row or a chat, and not several."""
    return not _is_columns(inputs) if isinstance(inputs, Mapping) else isinstance(inputs, str) or _is_chat(inputs)


def dialogues_of(inputs: Any, documents: Any = None) -> Iterator[Dialogue]:
    """Check and parse one dialogue or several, as they are needed. An error names the row.

    `documents` go with chats: one list for all, or a list for each.
    """
    if is_one_dialogue(inputs):
        yield _parse(inputs, documents)
        return
    has_lists = _is_list(documents) and len(documents) > 0 and all(map(_is_list, documents))
    number = 0
    for number, item in enumerate(_items(inputs), 1):
        if has_lists and number > len(documents):
            raise ValueError(f"There are more chats than the {len(documents)} lists of documents. Give one for each.")
        try:
            yield _parse(item, documents[number - 1] if has_lists else documents, is_item=True)
        except ValueError as error:
            raise ValueError(f"row {number}: {error}") from None
    if has_lists and number < len(documents):
        raise ValueError(f"There are {len(documents)} lists of documents for {number} chats. Give one for each.")


def chat_to_row(messages: Sequence[Any], documents: Any) -> Row:
    """The row that a chat stands for. Every turn's pool is the documents, and system messages are left out.

    >>> chat_to_row([{"role": "assistant", "content": "Hello."}, {"role": "user", "content": "When?"}], ["At six."])
    {'turns': [{'user': '', 'response': 'Hello.', 'knowledge': ['At six.']}, {'user': 'When?', 'response': None, 'knowledge': ['At six.']}]}
    """  # noqa: E501
    pool = _pool(documents)
    spoken = [said for number, message in enumerate(messages, 1) if (said := _said(message, number))]
    if not spoken or spoken[-1][0] != "user":
        raise ValueError("a chat must end with the user's message. Add one; it may be empty")
    texts = ["\n".join(text for _, text in run) for _, run in groupby(spoken, key=lambda said: said[0])]
    if spoken[0][0] == "assistant":
        texts.insert(0, "")
    pairs = zip(texts[::2], [*texts[1::2], None], strict=True)
    return {"turns": [{"user": user, "response": response, "knowledge": pool} for user, response in pairs]}


def _parse(item: Any, documents: Any, is_item: bool = False) -> Dialogue:
    item = as_list(item)
    if isinstance(item, Mapping) and "turns" not in item and _is_chat(item.get("messages")):
        item, documents = item["messages"], item.get("documents") if documents is None else documents
    if _is_chat(item):
        return parse_dialogue(chat_to_row(item, documents))
    if documents is not None:
        raise ValueError('documents= goes with chat messages. A row has its sentences in each turn\'s "knowledge"')
    is_cell_of_turns = is_item and isinstance(item, list)
    return parse_dialogue({"turns": item} if is_cell_of_turns else item)


def _items(inputs: Any) -> Iterator[Any]:
    if isinstance(inputs, Mapping):
        columns = {name: inputs[name] for name in ("topic", "turns", "messages", "documents") if name in inputs}
        return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
    if isinstance(inputs, Dataset) and not isinstance(inputs, IterableDataset):
        return (inputs[index] for index in range(len(inputs)))  # type: ignore[arg-type]
    if not isinstance(inputs, Iterable):
        raise ValueError(f'{type(inputs).__name__} is no dialogue. Pass a row such as {{"turns": [...]}}, or several')
    return iter(inputs)


def _is_list(value: Any) -> bool:
    return isinstance(as_list(value), Sequence) and not isinstance(value, str | bytes)


def _is_columns(inputs: Mapping) -> bool:
    """A slice of a data set, or a batch of its `map`, has a list of dialogues where a row has a list of turns."""
    column = inputs.get("turns", inputs.get("messages"))
    return _is_list(column) and any(map(_is_list, column))


def _is_chat(value: Any) -> bool:
    first = value[0] if isinstance(as_list(value), list | tuple) and len(value) else None
    return isinstance(first, Mapping) and not {"turns", "messages", "user"} & {*first} and "role" in first


def _said(message: Any, number: int) -> tuple[str, str] | None:
    """A message's role and text, if the user or the assistant said it."""
    role = message.get("role") if isinstance(message, Mapping) else None
    if role in _INSTRUCTIONS:
        return None
    if role not in ("user", "assistant"):
        raise ValueError(f'message {number}: "role" must be user, assistant or system')
    content = message.get("content")
    if _is_list(content) and all(isinstance(part, Mapping) and part.get("type") == "text" for part in content):
        parts = [part.get("text") for part in content]
    else:
        parts = [content]
    if not all(isinstance(part, str) for part in parts):
        raise ValueError(f'message {number}: "content" must be text, or a list of {{"type": "text", "text": "..."}}')
    return role, "\n".join(parts)


def _pool(documents: Any) -> list[Any]:
    if isinstance(documents, str | bytes | Mapping) or not hasattr(documents, "__len__"):
        raise ValueError('a chat needs a list of documents, as in documents=[{"title": "...", "text": "..."}], or []')
    pool = list(documents)
    for number, document in enumerate(pool, 1):
        if not isinstance(document.get("text") if isinstance(document, Mapping) else document, str):
            raise ValueError(f'document {number} must be text, or look like {{"title": "...", "text": "..."}}')
    return pool
