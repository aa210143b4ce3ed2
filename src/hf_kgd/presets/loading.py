"""`hf_kgd.load`."""

import json
import os
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import Pipeline

from ..errors import InputError, first_line
from ..models.registry import FAMILIES
from .downloads import fetch
from .merging import PRESETS, merged_checkpoint


def load(model: str | os.PathLike, **options: Any) -> Pipeline:
    """The pipeline of a preset, a checkpoint's folder or a Hub id. `options`, such as `device`, go to the pipeline.

    `dtype`, such as "bfloat16", is that of the weights. The installed code runs, never the checkpoint's.
    A preset's name wins over a folder's: write `./dialogue` for that.
    """
    dtype, kb = _checked_dtype(options.pop("dtype", None)), options.pop("kb", None)
    folder = _folder(model)
    try:
        model_type = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if model_type not in FAMILIES:
            raise ValueError(f"it is a {model_type} model, and hf-kgd runs {', '.join(FAMILIES)}")
        family = FAMILIES[model_type]
        network, report = family.model.from_pretrained(
            folder, dtype=dtype, use_safetensors=True, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError(f"it lacks weights, such as {min(report['missing_keys'])}")
        processor = family.processor.from_pretrained(folder)
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{model} cannot be loaded: {first_line(error)}. Name a whole hf-kgd checkpoint.") from None
    if model_type == "deeptype":
        options["kb"] = kb
    elif kb is not None:
        raise InputError(f"{model} does not link entities, so it has no use for a knowledge base. Name another model.")
    try:
        return family.pipeline(model=network, processor=processor, task=family.task, **options)
    except ValueError as error:
        raise InputError(f"{first_line(error)}.") from None


def _checked_dtype(dtype: Any) -> torch.dtype | str:
    """transformers takes "auto" for the checkpoint's own."""
    if dtype in (None, "auto"):
        return "auto"
    named = getattr(torch, dtype, None) if isinstance(dtype, str) else dtype
    if not isinstance(named, torch.dtype) or not named.is_floating_point:
        raise InputError(f'dtype is {dtype!r}. Name one such as "float32" or "bfloat16", or leave it out.')
    return named


def _folder(model: str | os.PathLike) -> Path:
    if isinstance(model, str) and model in PRESETS:
        return merged_checkpoint(model)
    if Path(model).is_dir():
        return Path(model)
    if not isinstance(model, str) or model.count("/") != 1 or model.startswith((".", "/")):
        raise InputError(
            f"{model} is not a folder, a Hub id or a preset. The presets are: {', '.join(sorted(PRESETS))}."
        )
    return Path(fetch(model))
