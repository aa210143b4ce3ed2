"""Running a builder into a folder of Parquet with a card, which `load_dataset` opens without hf-kgd."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets

from ... import __version__
from ...errors import InputError
from ..atomic import atomic_folder
from .base import FORMAT_VERSION, SourceBuilder
from .card import write_card

MANIFEST = "build.json"
DATA_FILES = "data/*.parquet"

_SHARD_SIZE = "500MB"


def export(
    builder_class: type[SourceBuilder], output: Path, license: str | None = None, **options: Any
) -> dict[str, Any]:
    """Build a data set into `output`, and return its manifest. An earlier build there is replaced only on success.

    `license` is for a source that is not the official data.
    """
    if "::" in str(output.resolve()):  # fsspec would take it for a chain of addresses, and write the rows elsewhere.
        raise InputError(f'`datasets` cannot use {output.resolve()}. Name a folder without "::" in its path.')
    _check_replaceable(output)
    with atomic_folder(output) as folder, TemporaryDirectory(dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        builder = builder_class(cache_dir=scratch, dataset_name="rows", **options)
        try:
            # An explicit configuration keeps downloads in the user's cache, not in our scratch folder.
            builder.download_and_prepare(
                str(Path(scratch, "built")),
                datasets.DownloadConfig(use_etag=False),
                file_format="parquet",
                max_shard_size=_SHARD_SIZE,
            )
        except datasets.exceptions.DatasetGenerationError as error:
            raise error.__cause__ from None

        (folder / "data").mkdir(parents=True)
        for split in builder.info.splits:
            shards = sorted(Path(scratch, "built").glob(f"rows-{split}[-.]*"))
            for index, shard in enumerate(shards):
                shard.rename(folder / "data" / f"{split}-{index:05d}-of-{len(shards):05d}.parquet")
        manifest = {
            "format_version": FORMAT_VERSION,
            "built_by": f"hf-kgd {__version__}",
            "data_set": builder.NAME,
            "source": builder.config.source and Path(builder.config.source).resolve().name,
            "license": license,
            "options": builder.config.options(),
            "splits": builder.report.counts,
            "skipped": [skipped._asdict() for skipped in builder.report.skipped],
            "files": sorted(file.relative_to(folder).as_posix() for file in folder.glob(DATA_FILES)),
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        (folder / "README.md").write_text(write_card(builder.NAME, manifest), encoding="utf-8")
        _check_replaceable(output)  # again, since a build takes minutes
    return manifest


def _check_replaceable(output: Path) -> None:
    """Nothing but an earlier build's own files may be overwritten."""
    if not output.exists():
        return
    if not output.is_dir():
        raise InputError(f"{output} is a file. Name a new or empty folder as --output.")
    if Path.cwd().is_relative_to(output.resolve()):
        raise InputError(f"{output} holds the working directory, so it cannot be replaced. Name a folder inside it.")
    try:
        ours = {MANIFEST, "README.md", "data", *json.loads((output / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    for path in output.rglob("*"):
        if (name := path.relative_to(output).as_posix()) not in ours and path.name != ".DS_Store":
            raise InputError(f"{output} holds {name}, which no build wrote. Move it, or name a new or empty folder.")
