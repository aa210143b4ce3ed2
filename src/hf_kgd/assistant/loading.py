"""The assistant's models, each given by name or as a pipeline."""

import copy
import os
from typing import Any

from ..errors import InputError
from ..models.deeptype.knowledge_base import KnowledgeBase
from ..models.registry import DeepTypePipeline, GNRPipeline, SKTPipeline
from ..presets.backbones import PRESET, Backbones, load_backbones
from ..presets.devices import Device, check_device
from ..presets.loading import load

AnyPath = str | os.PathLike

_ROLES: dict[type, str] = {
    SKTPipeline: "a dialogue model. Use the dialogue preset, or an SKT checkpoint",
    GNRPipeline: "a reader. Use the qa preset, or a GNR checkpoint",
    DeepTypePipeline: "a linker. Use the linker preset, or a DeepType checkpoint",
}


def load_as(expected: type, model: Any, device: Device, **options: Any) -> Any:
    """A pipeline that the caller gave stays on its device."""
    pipe = load(model, device=device, **options) if isinstance(model, AnyPath) else model
    if not isinstance(pipe, expected):
        raise InputError(f"{model if isinstance(model, AnyPath) else type(model).__name__} is not {_ROLES[expected]}.")
    return pipe


def load_dialogue(model: Any, device: Device, generate: bool) -> SKTPipeline | Backbones:
    """The preset's generator is neither downloaded nor loaded, unless it is to word the replies."""
    if isinstance(model, Backbones):
        if generate:
            raise InputError("This model was loaded without its generator. Load it with generate=True.")
        return model
    return load_backbones(device) if model == PRESET and not generate else load_as(SKTPipeline, model, device)


def load_linker(linker: Any, kb: AnyPath | KnowledgeBase, device: Device) -> DeepTypePipeline:
    """A linker to `kb`. A pipeline that the caller gave is left with its own knowledge base."""
    kb = KnowledgeBase(kb) if isinstance(kb, AnyPath) else kb
    pipe = load_as(DeepTypePipeline, linker, device, kb=kb)
    if pipe is not linker:
        return pipe
    processor = copy.copy(pipe.processor)
    return DeepTypePipeline(model=pipe.model, processor=processor, device=pipe.device, kb=kb, decline=pipe.declines)


def load_models(
    model: AnyPath = PRESET,
    kb: AnyPath | None = None,
    device: Device = None,
    *,
    reader: AnyPath | None = "qa",
    generate: bool = False,
) -> dict[str, Any]:
    """Arguments for any number of assistants, which then share the models."""
    check_device(device)
    models = {
        "model": load_dialogue(model, device, generate),
        "reader": None if reader is None else load_as(GNRPipeline, reader, device),
    }
    return models if kb is None else models | {"linker": load_linker("linker", kb, device)}
