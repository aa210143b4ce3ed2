"""Talk about your documents, and see the source of every reply."""

import argparse
import gc
import json
import sys
from collections.abc import Iterator
from itertools import count
from typing import Any

from ..data.rows import decode
from .output import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("documents", nargs="*", metavar="DOCS", help="files or folders; default: a sample")
    parser.add_argument("--model", default="dialogue", help="a preset, a checkpoint's folder or a Hub id")
    parser.add_argument("--reader", default="qa", help="the same, for the model that finds exact answers; or none")
    parser.add_argument("--kb", metavar="KB", help="a knowledge base from `hf-kgd kb`, to link entities to")
    parser.add_argument("--encoding", default="utf-8", help="of the files that are text, such as cp1252")
    parser.add_argument("--no-cache", action="store_true", help="keep no index of the documents on disk")
    parser.add_argument("--json", action="store_true", help="print one JSON object per input line")


def run(args: argparse.Namespace) -> None:
    gc.disable()  # The libraries' objects all stay. Searching them for garbage, now and at exit, takes seconds.
    from ..assistant.assistant import Assistant

    gc.freeze()
    gc.enable()

    reader = None if args.reader == "none" else args.reader
    assistant = Assistant(
        args.documents, model=args.model, reader=reader, kb=args.kb, encoding=args.encoding, cache=not args.no_cache
    )
    interactive = sys.stdin.isatty()
    if interactive:
        print(f"Ask about {assistant.describe()}. Ctrl-D ends the chat.", file=sys.stderr)
    for line in _lines(interactive):
        reply = assistant.reply(line)
        if args.json:
            print(json.dumps(reply), flush=True)
        elif line.strip():
            print(_transcript(None if interactive else line, reply), flush=True)


def _lines(interactive: bool) -> Iterator[str]:
    for number in count(1):
        if interactive:
            print("you> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline()):
            return
        yield decode(line, "standard input", number).removeprefix("\ufeff")


def _transcript(line: str | None, reply: dict[str, Any]) -> str:
    lines = [] if line is None else [f"you> {one_line(line)}"]
    lines.append(f"bot> {one_line(reply['response'])}")
    notes = [f"answer: {reply['answer']['text']}"] if reply["answer"] else []
    notes += [f"[{_place(source)}] {source['text']}" for source in reply["sources"]]
    if reply["entities"]:
        notes.append(f"entities: {'; '.join(dict.fromkeys(map(_entity, reply['entities'])))}")
    return "\n".join(lines + [f"     {one_line(note)}" for note in notes]) + "\n"


def _place(source: dict[str, Any]) -> str:
    parts = f"{source['path']} {source['start']}-{source['end']}", source["page"] and f"page {source['page']}"
    return ", ".join(filter(None, (*parts, source["heading"])))


def _entity(mention: dict[str, Any]) -> str:
    return mention["title"] if mention["text"] == mention["title"] else f"{mention['text']} -> {mention['title']}"
