"""Find the entities that a text mentions."""

import argparse
import json
import re
import sys
from bisect import bisect_right
from pathlib import Path
from typing import Any

from ..errors import InputError
from .device_option import add_device_argument
from .output import one_line
from .piped_input import piped_encoding

_ROWS_FILE = re.compile(r"\.(?:jsonl?|ndjson|parquet)(?:\.(?:gz|bz2|xz|lzma|zst|zip))?$", re.IGNORECASE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a document; - for standard input; or rows in .jsonl or .parquet")
    parser.add_argument("--encoding", help="of a text file (default: UTF-8, or what an HTML page declares)")
    parser.add_argument("--kb", metavar="KB", help="a knowledge base from `hf-kgd kb`, in place of the model's own")
    parser.add_argument("--model", default="linker", help="a preset, a checkpoint's folder or a Hub id")
    parser.add_argument("--no-decline", action="store_true", help='always pick a candidate, never "none of these"')
    add_device_argument(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON list of mentions; for rows, one per line")


def run(args: argparse.Namespace) -> None:
    from ..models.deeptype.knowledge_base import KnowledgeBase

    has_rows = bool(_ROWS_FILE.search(args.file))
    text, places = ("", []) if has_rows else _read_text(args.file, args.encoding)
    documents = _read_rows(args.file) if has_rows else [text]
    knowledge_base = None if args.kb is None else KnowledgeBase(args.kb)

    from tqdm import tqdm

    from ..models.registry import DeepTypePipeline
    from ..presets.loading import load

    pipe = load(args.model, kb=knowledge_base, device=args.device)
    if not isinstance(pipe, DeepTypePipeline):
        raise InputError(f"{args.model} is not an entity-linking model. Leave --model out, or name one.")
    for number, document in enumerate(tqdm(documents, "Linking", unit="row", delay=2, leave=False), 1):
        try:
            results = pipe(document, decline=not args.no_decline)
        except ValueError as error:
            raise InputError(str(error)) from None
        for result in results if places else ():
            sentence = places[max(0, bisect_right(places, result["start"], key=lambda place: place.start) - 1)]
            result |= {"page": sentence.page, "headings": list(sentence.headings)}
        if args.json:
            print(json.dumps(results))
            continue
        if not results and not has_rows:
            print("The text mentions nothing that the knowledge base knows.", file=sys.stderr)
        titles = pipe.processor.knowledge_base.titles(result["entity"] for result in results if result["entity"])
        for result in results:
            print(f"row {number}  " * has_rows + _report(result, titles))


def _read_text(name: str, encoding: str | None) -> tuple[str, list[Any]]:
    """The text and, if it was extracted from a PDF or the like, its sentences, which know their page and headings."""
    from ..documents.reading import EXTRACTED_SUFFIXES, decode_text, read_document

    if name != "-" and (not Path(name).exists() or Path(name).is_dir()):
        raise InputError(f"{name}: there is no such file. Check the path, or pipe text to `hf-kgd link -`.")
    if Path(name).suffix.lower() in EXTRACTED_SUFFIXES:
        document = read_document(name, encoding)
        return document.text, document.in_order()
    source = "standard input" if name == "-" else name
    content = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    text = decode_text(content, source, encoding or (piped_encoding(content) if name == "-" else None))
    if not text.lstrip("\ufeff").strip():
        raise InputError(f"{source} is empty. Add text to it.")
    return text, []


def _read_rows(name: str) -> list[Any]:
    """All are checked before any is linked."""
    from ..data.rows import read_rows
    from ..models.deeptype.rows import check_row

    rows = []
    for place, row in read_rows(name, "test"):
        try:
            check_row(row)
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
        rows.append(row)
    return rows


def _report(result: dict[str, Any], titles: dict[str, str]) -> str:
    mention, entity = f"{result['start']}-{result['end']}  {one_line(result['text'])}", result["entity"]
    if place := f"page {result['page']}" if result.get("page") else " > ".join(result.get("headings", [])[-1:]):
        mention = f"{one_line(place)}  {mention}"
    if entity is None:
        return f"{mention} -> none of these  {result['score']:.2f}" if result["score"] else f"{mention} -> unknown"
    name = entity if titles.get(entity, entity) == entity else f"{titles[entity]} [{entity}]"
    return f"{mention} -> {one_line(name)}  {result['score']:.2f}  {one_line(', '.join(result['types'][:3]))}".rstrip()
