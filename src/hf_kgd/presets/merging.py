"""A preset as an ordinary checkpoint in the user's cache."""

import hashlib
import logging
from pathlib import Path
from typing import Unpack

from ..data.atomic import atomic_path
from ..data.hub_downloads import HubOptions
from ..knowledge.adding import add_entities
from ..knowledge.type_files import load_type_system
from ..models.deeptype.processing_deeptype import KNOWLEDGE_BASE_NAME
from ..models.registry import FAMILIES
from .cache import cache_folder, ensure_cached
from .downloads import fetch, name_parts_by_hub_id
from .manifests import PRESETS, read_manifest
from .weights import trained_weights, with_trained_weights

logger = logging.getLogger(__name__)

_FINGERPRINTED_FILES = "*.safetensors", "*/adapter_*", "*.yaml", "*.csv"


def merged_checkpoint(name: str, **hub_options: Unpack[HubOptions]) -> Path:
    """The preset's folder in the cache, made on first use. After that no network is needed."""
    cache_dir = hub_options.get("cache_dir")
    cache = Path(cache_dir, "hf-kgd").expanduser() if cache_dir else cache_folder()
    return ensure_cached(cache, name, _fingerprint(PRESETS[name]), lambda folder: _merge(name, folder, hub_options))


def _fingerprint(preset: Path) -> str:
    """Changes with the weights, settings and pinned commits, so that an upgrade never finds an outdated checkpoint."""
    digest = hashlib.sha256()
    for file in [preset / "preset.json", *sorted(file for glob in _FINGERPRINTED_FILES for file in preset.glob(glob))]:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _merge(name: str, checkpoint: Path, hub_options: HubOptions) -> None:
    """`preset.json` holds the arguments of the two `from_parts`. `parts` are the Hub ids that both may take.

    A linker also names two files beside it: its `type_system`, and the `entities` of its sample knowledge base.
    """
    preset, manifest = PRESETS[name], read_manifest(name)
    family = FAMILIES[manifest["model_type"]]
    logger.info(f"Preparing the {name} preset, once, from {', '.join(manifest['parts'].values())}.")
    parts = {role: fetch(hub_id, **hub_options) for role, hub_id in manifest["parts"].items()}
    shared = {"type_system": load_type_system(preset / manifest["type_system"])} if "type_system" in manifest else {}
    model = family.model.from_parts(**parts, **shared, **manifest["config"])
    for weights in trained_weights(preset):
        model = with_trained_weights(model, weights)
    name_parts_by_hub_id(model.config)
    if "generation" in manifest:
        model.generation_config.update(**manifest["generation"])
    tokenizers = {role: parts[role] for role in manifest["processor_parts"]}
    with atomic_path(checkpoint) as staging:
        model.save_pretrained(staging)
        family.processor.from_parts(**tokenizers, **shared, **manifest["processor"]).save_pretrained(staging)
        if "entities" in manifest:
            add_entities(staging / KNOWLEDGE_BASE_NAME, preset / manifest["entities"])
