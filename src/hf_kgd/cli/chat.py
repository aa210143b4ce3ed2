"""Talk about your documents, and see the source of every reply."""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from ..data.rows import decode
from ..errors import InputError
from . import transcript
from .assistant_options import add_index_arguments, add_reply_arguments, index_options, open_assistant, reply_options
from .output import one_line

HELP = """\
Type a question. A follow-up may leave its subject out, and "tell me more" reads on.
/more   the text around the last source, and the other passages
/files  the documents, and those that could not be read
/new    forget the conversation
/help   this list. Ctrl-D ends the chat."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("documents", nargs="*", metavar="DOCS", help="files or folders; default: a sample")
    add_index_arguments(parser)
    parser.add_argument("--reader", default="qa", help="as --model, for the model that finds exact answers; or none")
    add_reply_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object per input line")


def run(args: argparse.Namespace) -> None:
    interactive, reader = sys.stdin.isatty(), None if args.reader == "none" else args.reader
    options = index_options(args) | reply_options(args)
    chat = Chat(assistant := open_assistant(args.documents, reader=reader, wait=not interactive, **options))
    if interactive:
        print(f"Ask about {one_line(assistant.describe())}. /help lists the commands.", file=sys.stderr)
        _note_progress(assistant)
    for line in _typed_lines() if interactive else _piped_lines():
        reply = chat.reply(line)
        if args.json:
            print(json.dumps(reply), flush=True)
        elif line.strip():
            echo = "" if interactive else f"you> {one_line(line)}\n"
            print(echo + transcript.turn(reply, show_source=args.generate), flush=True)
        if reply["status"] != "chat":
            _note_progress(assistant)


class Chat:
    """An assistant, and the commands that start with a slash."""

    def __init__(self, assistant: Any) -> None:
        self._assistant = assistant
        self._last: dict[str, Any] | None = None

    def reply(self, line: str) -> dict[str, Any]:
        from ..assistant.replying.reply import bare_reply

        name = line.strip().lower()
        if name.startswith("/") and name[1:].isalpha():  # A path such as /etc/hosts is a question.
            commands = {"/help": lambda: HELP, "/files": self._files, "/more": self._more, "/new": self._new}
            return bare_reply("chat", commands[name]() if name in commands else f"There is no {name}. Try /help.")
        reply = self._assistant.reply(line)
        self._last = reply if reply["status"] != "chat" else self._last
        return reply

    def _files(self) -> str:
        self._assistant.refresh()
        skipped = (f"Skipped: {reason}" for reason in self._assistant.skipped)
        return "\n".join(map(one_line, [*self._assistant.paths, *skipped])) or "There are no documents."

    def _more(self) -> str:
        if not self._last or not self._last["passages"]:
            return "There is no passage yet. Ask a question first."
        with suppress(InputError):
            citations = [*self._last["sources"][:1], *self._last["passages"]]
            if all(self._assistant.read(own["path"], own["start"], own["end"]) == own["text"] for own in citations):
                return transcript.more(citations[0], self._last["passages"][1:], self._assistant.read)
        return "The documents have changed since that reply. Ask again."

    def _new(self) -> str:
        self._assistant.reset()
        self._last = None
        return "The conversation starts again."


def _note_progress(assistant: Any) -> None:
    if notice := assistant.notice:
        print(notice, file=sys.stderr)


def _typed_lines() -> Iterator[str]:
    with suppress(ImportError):  # Windows has no such module, and its console edits lines itself.
        import readline  # noqa: F401 (It gives `input` editing, and a history in memory.)

    while True:
        if not sys.stdout.isatty():  # The prompt must stay out of a file of replies.
            print("you> ", end="", file=sys.stderr, flush=True)
        try:
            yield input("you> " * sys.stdout.isatty())
        except EOFError:
            print(file=sys.stderr)
            return


def _piped_lines() -> Iterator[str]:
    for number in count(1):
        if not (line := sys.stdin.buffer.readline()):
            return
        yield decode(line, "standard input", number).removeprefix("\ufeff")
