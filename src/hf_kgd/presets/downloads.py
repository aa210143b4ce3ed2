"""Public checkpoints, fetched once and without their pickles."""

import re
from pathlib import Path

from transformers import PreTrainedConfig

from ..data.hub import download
from ..errors import InputError

_WANTED = ["*.json", "*.txt", "*.model", "*.safetensors", "*.kb", "README.md"]
_IN_CACHE = re.compile(r"models--([^/]+)/snapshots/")
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*", "checkpoint-*"]


def fetch(name: str) -> str:
    """The folder of a checkpoint, given as a folder or a Hub id."""
    if Path(name).is_dir():
        return name
    folder = download(name, _WANTED, _OTHER_RUNTIMES)
    if not any(Path(folder).glob("*.safetensors")) or not Path(folder, "config.json").exists():
        raise InputError(f"{name} lacks config.json or safetensors weights. If it has them, connect and try again.")
    return folder


def name_parts_by_hub_id(config: PreTrainedConfig) -> None:
    """A fetched part is named by its folder in this user's cache, which means nothing in a shared checkpoint."""
    for part in vars(config).values():
        if isinstance(part, PreTrainedConfig) and (cached := _IN_CACHE.search(Path(part.name_or_path).as_posix())):
            part.name_or_path = cached[1].replace("--", "/")
