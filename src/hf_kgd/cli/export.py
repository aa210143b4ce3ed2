"""Write a preset, or any model, as a checkpoint that runs without hf-kgd, or as a folder for ONNX Runtime."""

import argparse
import sys
from pathlib import Path
from typing import Any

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
    parser.add_argument("--onnx", action="store_true", help="write a reader or a linker for ONNX Runtime")
    parser.add_argument("--precision", choices=["fp32", "int8"], help="of the networks, with --onnx (default: fp32)")
    add_upload_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.folder.exists() and (not args.folder.is_dir() or any(args.folder.iterdir())):
        raise InputError(f"{args.folder} already exists, and nothing is overwritten. Name a new or empty folder.")
    if args.precision and not args.onnx:
        raise InputError("--precision applies only to ONNX networks. Add --onnx, or leave it out.")
    repo_id = upload_target(args.push_to_hub or None, args.private)

    from ..data.hub import upload
    from ..presets.onnx_folder import write_onnx_folder
    from ..training.common.cards.card import for_onnx_runtime, with_other_kb

    pipe = _load(args)
    card = _card(args.model, Path(pipe.model.name_or_path), repo_id or args.folder.as_posix())
    with atomic_path(args.folder) as staging:
        if args.onnx:
            write_onnx_folder(pipe, staging, args.precision)
        else:
            pipe.save_pretrained(staging)
        if card:
            card += _OTHER_GENERATOR.format(args.generator) if args.generator else ""
            card = for_onnx_runtime(card) if args.onnx else card
            (staging / "README.md").write_text(card if args.kb is None else with_other_kb(card), encoding="utf-8")
    print(f"Wrote {args.folder}.", file=sys.stderr)
    if repo_id:
        print(f"Uploaded {upload(args.folder, repo_id, 'model', args.private)}.", file=sys.stderr)


def _load(args: argparse.Namespace) -> Any:
    from ..models.gnr.onnx_network import is_on_onnx_runtime
    from ..presets.generators import use_generator
    from ..presets.loading import load
    from ..presets.manifests import PRESETS, read_manifest
    from ..presets.onnx_folder import check_exportable

    if args.onnx:
        check_exportable(read_manifest(args.model)["model_type"] if args.model in PRESETS else None)
    pipe = load(args.model, kb=args.kb, device="cpu")
    if not args.onnx and is_on_onnx_runtime(pipe.model):
        raise InputError(f"{args.model} is an ONNX folder. Add --onnx, or name the checkpoint that it was made from.")
    if args.generator:
        use_generator(pipe.model, pipe.processor, args.generator)
    return pipe


def _card(model: str, checkpoint: Path, location: str) -> str | None:
    from ..presets.manifests import PRESETS
    from ..training.common.cards.card import relocated
    from ..training.common.cards.of_preset import preset_card

    if model in PRESETS:
        return preset_card(model).text(location)
    readme = checkpoint / "README.md"
    return relocated(readme.read_text(encoding="utf-8", errors="replace"), location) if readme.exists() else None
