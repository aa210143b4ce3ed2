"""A preset as an ordinary checkpoint in the user's cache."""

import hashlib
import json
import logging
import os
import shutil
from pathlib import Path

from filelock import FileLock
from huggingface_hub.constants import HF_HOME

from ..data.atomic import atomic_path
from ..knowledge.adding import add_entities
from ..knowledge.type_files import load_type_system
from ..models.deeptype.processing_deeptype import KNOWLEDGE_BASE_NAME
from ..models.registry import FAMILIES
from .downloads import fetch, name_parts_by_hub_id
from .weights import apply_trained_weights

logger = logging.getLogger(__name__)

PRESETS = {manifest.parent.name: manifest.parent for manifest in Path(__file__).parent.glob("*/preset.json")}
_INGREDIENTS = "*.safetensors", "*.yaml", "*.csv"


def cache_folder() -> Path:
    return Path(os.environ.get("HF_KGD_CACHE") or Path(HF_HOME, "hf-kgd"))


def merged_checkpoint(name: str) -> Path:
    """The preset's folder in the cache, made on first use. After that no network is needed."""
    cache = cache_folder()
    checkpoint = cache / f"{name}-{_fingerprint(PRESETS[name])}"
    if not checkpoint.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{name}.lock"):
            for abandoned in cache.glob(f".{name}-*.partial-*"):
                shutil.rmtree(abandoned)
            if not checkpoint.is_dir():
                _merge(PRESETS[name], checkpoint)
    return checkpoint


def _fingerprint(preset: Path) -> str:
    """Changes with the weights, so that an upgrade never finds the old ones in the cache."""
    digest = hashlib.sha256()
    for file in [preset / "preset.json", *sorted(file for kind in _INGREDIENTS for file in preset.glob(kind))]:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _merge(preset: Path, checkpoint: Path) -> None:
    """`preset.json` holds the arguments of the two `from_parts`. `parts` are the Hub ids that both may take.

    A linker also names two files beside it: its `type_system`, and the `entities` of its sample knowledge base.
    """
    manifest = json.loads((preset / "preset.json").read_text(encoding="utf-8"))
    family = FAMILIES[manifest["model_type"]]
    logger.info(f"Preparing the {preset.name} preset, once, from {', '.join(manifest['parts'].values())}.")
    parts = {role: fetch(name) for role, name in manifest["parts"].items()}
    shared = {"type_system": load_type_system(preset / manifest["type_system"])} if "type_system" in manifest else {}
    model = family.model.from_parts(**parts, **shared, **manifest["config"])
    for weights in sorted(preset.glob("*.safetensors")):
        apply_trained_weights(model, weights)
    name_parts_by_hub_id(model.config)
    if "generation" in manifest:
        model.generation_config.update(**manifest["generation"])
    tokenizers = {role: parts[role] for role in manifest["processor_parts"]}
    with atomic_path(checkpoint) as staging:
        model.save_pretrained(staging)
        family.processor.from_parts(**tokenizers, **shared, **manifest["processor"]).save_pretrained(staging)
        if "entities" in manifest:
            add_entities(staging / KNOWLEDGE_BASE_NAME, preset / manifest["entities"])
