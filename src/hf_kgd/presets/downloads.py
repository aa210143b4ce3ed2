"""Public checkpoints, fetched once and without their pickles."""

import re
from pathlib import Path
from typing import Unpack

from transformers import PreTrainedConfig

from ..data.hub_downloads import PINNED_COMMITS, HubOptions, download
from ..errors import InputError
from .manifests import PRESETS, read_manifest

_WANTED = ["*.json", "*.txt", "*.model", "*.safetensors", "*.jinja", "*.kb", "README.md"]
_WANTED += ["gnr-*.onnx*", "deeptype-*.onnx*"]  # of `export --onnx`
_IN_CACHE = re.compile(r"models--([^/]+)/snapshots/")
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "checkpoint-*"]


def pinned_commits() -> dict[str, str]:
    """The commit of every public model that hf-kgd downloads by default, by Hub id."""
    commits = dict(PINNED_COMMITS)
    for preset in PRESETS:
        commits |= read_manifest(preset).get("revisions", {})
    return commits


def fetch(name: str, **hub_options: Unpack[HubOptions]) -> str:
    """The folder of a checkpoint, given as a folder, `OWNER/NAME` or `OWNER/NAME@REVISION`.

    An id without a revision gets its pinned commit, if it has one.
    """
    if Path(name).is_dir():
        return name
    commit = pinned_commits().get(name)
    folder = download(f"{name}@{commit}" if commit else name, _WANTED, _OTHER_RUNTIMES, **hub_options)
    if not any(Path(folder).glob("*.safetensors")) or not Path(folder, "config.json").exists():
        raise InputError(f"{name} lacks config.json or safetensors weights. If it has them, connect and try again.")
    return folder


def name_parts_by_hub_id(config: PreTrainedConfig) -> None:
    """A fetched part is named by its folder in this user's cache, which means nothing in a shared checkpoint."""
    for part in vars(config).values():
        if isinstance(part, PreTrainedConfig) and (cached := _IN_CACHE.search(Path(part.name_or_path).as_posix())):
            part.name_or_path = cached[1].replace("--", "/")
