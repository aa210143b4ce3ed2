"""Talk about your documents, and see the source of every reply."""

import argparse
import json
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from ..assistant.background import in_background
from ..assistant.replying.bare import Reply, bare_reply
from ..errors import InputError
from . import transcript
from .assistant_options import add_conversation_arguments, check_model_names, check_options, load_assistants
from .output import one_line
from .piped_input import piped_lines
from .prompt import PROMPT, Prompt

if TYPE_CHECKING:
    from ..assistant.assistant import Assistant
    from ..assistant.indexing.sources import Files

HELP = """\
Type a question. A follow-up may leave its subject out, and "tell me more" reads on.
/more   the text around the last source, and the other passages
/files  the documents, and those that could not be read
/new    forget the conversation
/help   this list. Ctrl-D ends the chat."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_conversation_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object per input line")


def run(args: argparse.Namespace) -> None:
    files = check_options(args)
    check_model_names(args)
    if sys.stdin.isatty():
        _talk_on_terminal(files, args)
    else:
        assistant = load_assistants(args)(files)
        _talk(Chat(lambda: assistant), piped_lines(), args, echo=True)


def _talk_on_terminal(files: "Files", args: argparse.Namespace) -> None:
    """The models load while the user types."""
    from ..assistant.files import describe

    documents = describe([listing.path for listing in files.scan().values()])
    print(f"Ask about {one_line(documents)}. /help lists the commands.", file=sys.stderr)

    def wait_for_assistant() -> "Assistant":
        if not loading.done():
            print("Loading...", file=sys.stderr)
        return loading.result()

    with Prompt() as prompt:
        loading = in_background(lambda: load_assistants(args)(files, wait=False))
        _talk(Chat(wait_for_assistant), prompt.lines(loading), args, echo=False)


def _talk(chat: "Chat", lines: Iterable[str], args: argparse.Namespace, echo: bool) -> None:
    for line in lines:
        if not line.strip() and not args.json:
            continue
        reply = chat.reply(line)
        if args.json:
            print(json.dumps(reply), flush=True)
        else:
            turn = transcript.turn(reply, show_source=args.generate)
            if sys.stdout.isatty():
                turn = transcript.wrapped(turn, shutil.get_terminal_size().columns)
            print(f"{PROMPT}{one_line(line)}\n" * echo + turn, flush=True)
        if reply["status"] != "chat" and (notice := chat.assistant.notice):
            print(notice, file=sys.stderr)


class Chat:
    """An assistant, and the commands that start with a slash. Only a line that needs the assistant waits for it."""

    def __init__(self, get_assistant: Callable[[], "Assistant"]) -> None:
        self._get_assistant = get_assistant
        self._last: Reply | None = None

    @property
    def assistant(self) -> "Assistant":
        return self._get_assistant()

    def reply(self, line: str) -> Reply:
        name = line.strip().lower()
        if name.startswith("/") and name[1:].isalpha():  # A path such as /etc/hosts is a question.
            commands = {"/help": lambda: HELP, "/files": self._files, "/more": self._more, "/new": self._new}
            return bare_reply("chat", commands[name]() if name in commands else f"There is no {name}. Try /help.")
        reply = self.assistant.reply(line)
        self._last = reply if reply["status"] != "chat" else self._last
        return reply

    def _files(self) -> str:
        self.assistant.refresh()
        skipped = (f"Skipped: {reason}" for reason in self.assistant.skipped)
        return "\n".join(map(one_line, [*self.assistant.paths, *skipped])) or "There are no documents."

    def _more(self) -> str:
        if not self._last or not self._last["passages"]:
            return "There is no passage yet. Ask a question first."
        with suppress(InputError):
            citations = [*self._last["sources"][:1], *self._last["passages"]]
            if all(self.assistant.read(own["path"], own["start"], own["end"]) == own["text"] for own in citations):
                return transcript.more(citations[0], self._last["passages"][1:], self.assistant.read)
        return "The documents have changed since that reply. Ask again."

    def _new(self) -> str:
        self.assistant.reset()
        self._last = None
        return "The conversation starts again."
