"""Write a preset, or any model, as an ordinary checkpoint that runs where hf-kgd is not installed."""

import argparse
import sys
from pathlib import Path

from ..data.atomic import atomic_path
from ..errors import InputError
from .uploading import add_upload_arguments, upload_target

_OTHER_GENERATOR = """
## The generator of this copy

This copy was exported with the generator `{}`, under that model's licence. What this card says of the generator, and
its figures for replies, are of the original.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a preset, a checkpoint's folder or a Hub id")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    parser.add_argument("--kb", metavar="KB", help="a knowledge base to put inside a linker, in place of its own")
    parser.add_argument("--generator", metavar="ID", help="a pretrained generator, in place of a dialogue model's own")
    add_upload_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.folder.exists() and (not args.folder.is_dir() or any(args.folder.iterdir())):
        raise InputError(f"{args.folder} already exists, and nothing is overwritten. Name a new or empty folder.")
    repo_id = upload_target(args.push_to_hub or None, args.private)

    from ..data.hub import upload
    from ..presets.generators import use_generator
    from ..presets.loading import load
    from ..training.common.cards.card import with_other_kb

    pipe = load(args.model, kb=args.kb, device="cpu")
    if args.generator:
        use_generator(pipe.model, pipe.processor, args.generator)
    with atomic_path(args.folder) as staging:
        pipe.save_pretrained(staging)
        if card := _card(args.model, Path(pipe.model.name_or_path), repo_id or args.folder.as_posix()):
            card += _OTHER_GENERATOR.format(args.generator) if args.generator else ""
            (staging / "README.md").write_text(card if args.kb is None else with_other_kb(card), encoding="utf-8")
    print(f"Wrote {args.folder}.", file=sys.stderr)
    if repo_id:
        print(f"Uploaded {upload(args.folder, repo_id, 'model', args.private)}.", file=sys.stderr)


def _card(model: str, checkpoint: Path, location: str) -> str | None:
    from ..presets.manifests import PRESETS
    from ..training.common.cards.card import relocated
    from ..training.common.cards.of_preset import preset_card

    if model in PRESETS:
        return preset_card(model).text(location)
    readme = checkpoint / "README.md"
    return relocated(readme.read_text(encoding="utf-8", errors="replace"), location) if readme.exists() else None
