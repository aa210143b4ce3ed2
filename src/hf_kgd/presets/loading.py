"""`hf_kgd.load`."""

import json
import os
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import Pipeline, PreTrainedModel

from ..data.hub_downloads import HubOptions, split_revision
from ..errors import InputError, first_line
from ..models.registry import FAMILIES, Family
from .devices import check_device
from .downloads import fetch
from .manifests import PRESETS, check_model_name
from .merging import merged_checkpoint
from .onnx_folder import check_onnx_options, is_onnx_folder, load_onnx_model


def load(
    model: str | os.PathLike,
    *,
    revision: str | None = None,
    token: str | bool | None = None,
    cache_dir: str | os.PathLike | None = None,
    local_files_only: bool = False,
    **options: Any,
) -> Pipeline:
    """The pipeline of a preset, a checkpoint's folder or a Hub id. `options`, such as `device`, go to the pipeline.

    `dtype`, such as "bfloat16", is that of the weights. The installed code runs, never the checkpoint's.
    A preset's name wins over a folder's: write `./dialogue` for that. A folder from `hf-kgd export --onnx` runs on
    ONNX Runtime, on the CPU.

    `revision` is a branch, tag or commit of a Hub id, which may also be written `OWNER/NAME@REVISION`. `token`,
    `cache_dir` and `local_files_only` are those of `from_pretrained`, and also apply to a preset's public models.
    """
    dtype, kb = _checked_dtype(options.pop("dtype", None)), options.pop("kb", None)
    check_device(options.get("device"))
    folder = _folder(model, revision, HubOptions(token=token, cache_dir=cache_dir, local_files_only=local_files_only))
    if is_onnx := is_onnx_folder(folder):
        check_onnx_options(model, options.get("device"), dtype)
        options["device"] = "cpu"
    try:
        model_type = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if model_type not in FAMILIES:
            raise ValueError(f"it is a {model_type} model, and hf-kgd runs {', '.join(FAMILIES)}")
        family = FAMILIES[model_type]
        network = load_onnx_model(family, folder) if is_onnx else _load_weights(family, folder, dtype)
        processor = family.processor.from_pretrained(folder)
    except InputError:
        raise
    except (OSError, ValueError, SafetensorError) as error:
        raise InputError(f"{model} cannot be loaded: {first_line(error)}. Name a complete checkpoint.") from error
    if model_type == "deeptype":
        options["kb"] = kb
    elif kb is not None:
        raise InputError(f"{model} does not link entities, so it has no use for a knowledge base. Name another model.")
    try:
        return family.pipeline(model=network, processor=processor, task=family.task, **options)
    except ValueError as error:
        raise InputError(f"{first_line(error)}.") from None


def _load_weights(family: Family, folder: Path, dtype: torch.dtype | str) -> PreTrainedModel:
    network, report = family.model.from_pretrained(folder, dtype=dtype, use_safetensors=True, output_loading_info=True)
    if report["missing_keys"]:
        raise ValueError(f"it lacks weights, such as {min(report['missing_keys'])}")
    return network


def _checked_dtype(dtype: Any) -> torch.dtype | str:
    """transformers takes "auto" for the checkpoint's own."""
    if dtype in (None, "auto"):
        return "auto"
    named = getattr(torch, dtype, None) if isinstance(dtype, str) else dtype
    if not isinstance(named, torch.dtype) or not named.is_floating_point:
        raise InputError(f'dtype is {dtype!r}. Name one such as "float32" or "bfloat16", or leave it out.')
    return named


def _folder(model: str | os.PathLike, revision: str | None, hub_options: HubOptions) -> Path:
    if isinstance(model, str) and model in PRESETS:
        if revision is not None:
            raise InputError(
                f"{model} is a preset, whose weights come with hf-kgd, so it has no revision {revision!r}. "
                "Leave revision out, or name a Hub id."
            )
        return merged_checkpoint(model, **hub_options)
    if Path(model).is_dir():
        if revision is not None:
            raise InputError(
                f"{model} is a folder, so it has no revision {revision!r}. Leave revision out, or name a Hub id."
            )
        return Path(model)
    hub_id, named_revision = split_revision(str(model))
    check_model_name(model)
    if revision is not None and named_revision not in (None, revision):
        raise InputError(f"{model} names one revision, and revision={revision!r} another. Leave one of them out.")
    return Path(fetch(str(model) if revision is None else f"{hub_id}@{revision}", **hub_options))
