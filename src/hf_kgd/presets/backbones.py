"""The dialogue preset's encoder and reranker alone. The preset trains neither, so they are the public models."""

import hashlib
import logging
import os
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock

import torch
from safetensors import SafetensorError
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from ..data.atomic import atomic_path
from ..errors import InputError, first_line
from ..models.skt.encoding import Pieces, masked_mean, pad
from .cache import cache_folder, ensure_cached
from .devices import Device, resolve_device
from .downloads import fetch, pinned_commits
from .manifests import read_manifest

logger = logging.getLogger(__name__)

PRESET = "dialogue"
MULTILINGUAL_PARTS = {
    "encoder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "reranker": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}
MULTILINGUAL_SIZE = "1 GB"


@dataclass(frozen=True)
class Backbones:
    """All that an assistant needs of the preset, unless it generates its replies. The generator is twice as large."""

    encoder: PreTrainedModel
    reranker: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase

    def encode(self, texts: list[Pieces]) -> torch.Tensor:
        """As `SKTModel.encode`."""
        ids, mask = pad(texts, self.encoder.config.pad_token_id or 0, self.encoder.device)
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return torch.nn.functional.normalize(masked_mean(states, mask), dim=-1)


_multilingual: dict[tuple[Path, torch.device], Backbones] = {}
_loading = Lock()


def load_backbones(device: Device = None) -> Backbones:
    """The first call downloads them, at the preset's commits. After that no network is needed."""
    parts = {role: read_manifest(PRESET)["parts"][role] for role in ("encoder", "reranker")}
    return _load("backbones", parts, device)


def load_multilingual_backbones(device: Device = None) -> Backbones:
    """Their counterparts for other languages, which a process's assistants share. The two have one vocabulary."""
    key = cache_folder(), resolve_device(device)
    with _loading:
        if key not in _multilingual:
            _multilingual[key] = _load("multilingual", MULTILINGUAL_PARTS, device)
        return _multilingual[key]


def has_multilingual_backbones() -> bool:
    """Whether they can be loaded without a download."""
    return (cache_folder() / f"multilingual-{_fingerprint(MULTILINGUAL_PARTS)}").is_dir()


def _fingerprint(parts: dict[str, str]) -> str:
    pins = " ".join(f"{name}@{pinned_commits().get(name)}" for name in parts.values())
    return hashlib.sha256(pins.encode()).hexdigest()[:12]


def _load(name: str, parts: dict[str, str], device: Device) -> Backbones:
    device = resolve_device(device)
    folder = ensure_cached(cache_folder(), name, _fingerprint(parts), partial(_collect, parts))
    try:
        encoder = AutoModel.from_pretrained(folder / "encoder", use_safetensors=True, dtype=torch.float32)
        reranker = AutoModelForSequenceClassification.from_pretrained(
            folder / "reranker", use_safetensors=True, dtype=torch.float32
        )
        tokenizer = AutoTokenizer.from_pretrained(folder / "encoder")
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder} cannot be loaded: {first_line(error)}. Delete it, and try again.") from error
    encoder.pooler = None  # as in SKT, which pools by the mean
    return Backbones(encoder.to(device), reranker.to(device), tokenizer)


def _collect(parts: dict[str, str], folder: Path) -> None:
    """Like a merged preset, they outlive the Hub's own cache."""
    names = " and ".join(parts.values())
    if parts is MULTILINGUAL_PARTS:  # Nobody asked for these by name, so a Python program says so too.
        logger.warning(f"Text that is not English needs {names}. Downloading them, once: {MULTILINGUAL_SIZE}.")
    else:
        logger.info(f"Preparing the encoder and the reranker, once, from {', '.join(parts.values())}.")
    downloads = {role: fetch(name) for role, name in parts.items()}
    with atomic_path(folder) as staging:
        for role, download in downloads.items():
            shutil.copytree(download, staging / role, copy_function=_link_or_copy)


def _link_or_copy(source: str, destination: str) -> None:
    try:
        os.link(Path(source).resolve(), destination)
    except OSError:  # It lies on another disk, or this one has no links.
        shutil.copyfile(source, destination)
