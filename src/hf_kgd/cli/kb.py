"""Build a knowledge base, add entities to one, or list its types."""

import argparse
import sys
from pathlib import Path

from ..errors import InputError
from .output import one_line

_LEAST_MEMORY_MB = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    build, add, types = (
        actions.add_parser(name, help=function.__doc__, description=function.__doc__, allow_abbrev=False)
        for name, function in (("build", _build), ("add", _add), ("types", _types))
    )
    build.set_defaults(action=_build)
    build.add_argument("--output", type=Path, metavar="KB", required=True, help="replaced only on success")
    tables = build.add_argument_group("from tables")
    tables.add_argument("--anchors", type=Path, metavar="TSV", help="with the columns anchor, entity, count")
    tables.add_argument("--types", type=Path, metavar="TSV", help="with the columns child, relation, parent")
    dumps = build.add_argument_group("from dumps")
    dumps.add_argument("--wikidata", type=Path, metavar="DUMP", help="Wikidata's JSON dump")
    dumps.add_argument(
        "--wikipedia", type=Path, metavar="DUMP", nargs="+", action="extend", help="XML dumps, of any languages"
    )
    dumps.add_argument("--rows", type=Path, metavar="JSONL", help="also write the linked text, for training")
    dumps.add_argument("--memory", type=int, default=500, metavar="MB", help="to count links (%(default)s)")

    add.set_defaults(action=_add)
    add.add_argument("kb", metavar="KB", type=Path, help="created if need be")
    add.add_argument(
        "entities",
        metavar="ENTITIES.csv",
        type=Path,
        help="with the columns entity and types, and optionally aliases, count, and the parent or examples that define "
        "a type of your own; | separates several items in a cell",
    )

    types.set_defaults(action=_types)
    types.add_argument("kb", metavar="KB", type=Path, help="a knowledge base")


def run(args: argparse.Namespace) -> None:
    args.action(args)


def _build(args: argparse.Namespace) -> None:
    """Make a knowledge base from two tables, or from Wikidata and Wikipedia dumps."""
    given = {name for name in ("anchors", "types", "wikidata", "wikipedia", "rows") if getattr(args, name)}
    if given == {"anchors", "types"}:
        from ..knowledge.from_tables import build_from_tables

        size = build_from_tables(args.anchors, args.types, args.output)
    elif given - {"rows"} == {"wikidata", "wikipedia"}:
        if args.memory < _LEAST_MEMORY_MB:
            raise InputError(f"--memory is in MB, and must be {_LEAST_MEMORY_MB} or more.")
        try:
            from ..knowledge.dumps.building import build_from_dumps
        except ModuleNotFoundError as error:
            raise InputError(f"Dumps need {error.name}. In hf-kgd's folder, run: pip install '.[dumps]'") from None

        size = build_from_dumps(args.wikidata, args.wikipedia, args.output, args.rows, args.memory)
    else:
        raise InputError("Give either --anchors and --types, or --wikidata and --wikipedia. Only dumps give --rows.")
    counts = ", ".join(f"{count:,} {what}" for what, count in size._asdict().items())
    print(f"Wrote {args.output}: {counts}.", file=sys.stderr)


def _add(args: argparse.Namespace) -> None:
    """Add your own entities. They link at once, with no training."""
    from ..knowledge.adding import add_entities

    verb = "Updated" if args.kb.exists() else "Created"
    added = add_entities(args.kb, args.entities)
    print(f"{verb} {args.kb} with {added:,} {'entity' if added == 1 else 'entities'}.", file=sys.stderr)


def _types(args: argparse.Namespace) -> None:
    """List the types that entities and type systems can name."""
    from ..models.deeptype.knowledge_base import KnowledgeBase

    with KnowledgeBase(args.kb) as knowledge_base:
        for id_, title in sorted(knowledge_base.classes().items()):
            print(one_line(id_ if id_ == title else f"{id_} ({title})"))
