"""Build a data set as a folder of Parquet with a card, which load_dataset opens."""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import InputError
from .device_option import add_device_argument
from .output import one_line
from .uploading import add_upload_arguments, upload_target

_BUILDERS = {
    "wow": ("wow", "WowBuilder", "Wizard of Wikipedia"),
    "holle": ("holle", "HolleBuilder", "Holl-E, with sentence labels"),
    "type-swapped-squad": ("type_swapped_squad", "TypeSwappedSquadBuilder", "SQuAD or your own questions, plus swaps"),
}
_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    build = actions.add_parser("build", help=__doc__, description=__doc__)
    data_sets = build.add_subparsers(required=True, dest="data_set")
    for name, (*_, title) in _BUILDERS.items():
        command = data_sets.add_parser(name, help=title, description=title, allow_abbrev=False)
        command.add_argument("--source", metavar="PATH", help="the official archive, its folder, or one file")
        command.add_argument("--output", metavar="DIR", type=Path, required=True, help="a new folder, or an old build")
        add_upload_arguments(command)
        command.add_argument("--license", metavar="ID", help="for the card, if the source is your own data")
        command.add_argument("--json", action="store_true", help="print build.json: the counts and skipped records")
        # An option that is not given stays out of the arguments, so that the builder's default holds.
        add = command.add_argument_group("rows", argument_default=argparse.SUPPRESS).add_argument
        if name == "wow":
            add("--parlai-turns", action="store_true", help="drop the last turn if the wizard opens, as ParlAI does")
        if name != "type-swapped-squad":
            add("--skip-bad-records", action="store_true", help="list and skip a record that lacks a key, and go on")
            continue
        add("--num-swaps", metavar="N", type=_at_least(0), help="new rows (default: 10000)")
        add("--seed", type=int, help="the same seed gives the same rows (default: 0)")
        add("--kb", help="a knowledge base, to find and type names in place of the NER model")
        add("--ner-model", metavar="MODEL", help='a Hub id, a folder or "none" (default: dslim/bert-base-NER)')
        add("--swap-all", action="store_true", help="swap also what the question and its answers do not mention")
        add_device_argument(command, "cpu, for the NER model")
        add("--num-proc", metavar="N", type=_at_least(1), default=None, help="processes for names (default: up to 4)")


def _at_least(minimum: int) -> Any:
    def number(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"must be {minimum} or more")
        return int(text)

    return number


def run(args: argparse.Namespace) -> None:
    if args.source == "":  # as from an unset variable. It would mean the working directory.
        raise InputError("--source is empty. Name an archive, a folder or a file.")
    if getattr(args, "device", None) is not None:
        from ..presets.devices import check_device

        check_device(args.device)
    repo_id = upload_target(args.push_to_hub, args.private)

    from dataclasses import fields

    from ..data.builders.export import DATA_FILES, export
    from ..data.hub import upload

    module, class_name, _ = _BUILDERS[args.data_set]
    builder = getattr(import_module(f"..data.builders.{module}", __package__), class_name)
    options = {
        field.name: getattr(args, field.name) for field in fields(builder.BUILDER_CONFIG_CLASS) if field.name in args
    }
    manifest = export(builder, args.output, args.license, **options)
    _summarise(manifest, args.output)
    if repo_id:
        manifest["url"] = upload(args.output, repo_id, "dataset", args.private, replacing=[DATA_FILES])
        print(f"Uploaded it to {manifest['url']}", file=sys.stderr)
    if args.json:
        print(json.dumps(manifest))


def _summarise(manifest: dict[str, Any], output: Path) -> None:
    lines = [f"Wrote {output}."]
    for split, counts in manifest["splits"].items():
        figures = (f"{key.replace('_', ' ')} {count:,}" for key, count in counts.items() if count)
        lines.append(f"  {split}: {', '.join(figures)}")
    if skipped := manifest["skipped"]:
        lines.append(f"Skipped records: {len(skipped):,}. {output / 'build.json'} lists them all.")
        lines += [f"  {one_line('{file}, {record}: {reason}'.format(**entry))}" for entry in skipped[:_LISTED]]
    print("\n".join(lines), file=sys.stderr)
