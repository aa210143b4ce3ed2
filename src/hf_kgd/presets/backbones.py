"""The dialogue preset's encoder and reranker alone. The preset trains neither, so they are the public models."""

import hashlib
import logging
import os
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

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
from .downloads import fetch
from .manifests import read_manifest

logger = logging.getLogger(__name__)

PRESET = "dialogue"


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


def load_backbones(device: Device = None) -> Backbones:
    """The first call downloads them, at the preset's commits. After that no network is needed."""
    device, manifest = resolve_device(device), read_manifest(PRESET)
    parts = {role: manifest["parts"][role] for role in ("encoder", "reranker")}
    pins = " ".join(f"{name}@{manifest.get('revisions', {}).get(name)}" for name in parts.values())
    fingerprint = hashlib.sha256(pins.encode()).hexdigest()[:12]
    folder = ensure_cached(cache_folder(), "backbones", fingerprint, partial(_collect, parts))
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
