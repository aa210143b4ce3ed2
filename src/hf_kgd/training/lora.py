"""LoRA through peft: adding it, and taking it off again."""

import copy
from collections.abc import Iterable
from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.tuners_utils import BaseTunerLayer
from peft.utils import ModulesToSaveWrapper
from torch import nn
from transformers import PreTrainedModel

from ..errors import InputError


def with_lora(model: PreTrainedModel, parts: Iterable[nn.Module], rank: int) -> PeftModel:
    """An adapter on each linear layer of `parts`, but for one that scores the vocabulary."""
    layers = set()
    for part in parts:
        vocabulary = part.get_output_embeddings() if isinstance(part, PreTrainedModel) else None
        layers |= {layer for layer in part.modules() if isinstance(layer, nn.Linear) and layer is not vocabulary}
    if not layers:
        raise InputError("lora_rank is for a pretrained encoder or generator. Name one, or remove it.")
    targets = [name for name, layer in model.named_modules() if layer in layers]
    return get_peft_model(model, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="|".join(targets)))


def without_peft(model: Any) -> Any:
    """The model inside peft's wrapper. Its layers keep their adapters."""
    return model.get_base_model() if isinstance(model, PeftModel) else model


def has_adapters(part: nn.Module) -> bool:
    return any(isinstance(layer, BaseTunerLayer) for layer in part.modules())


def thaw(part: nn.Module) -> None:
    """Undo peft's freezing of a part. Where it was told to train a copy of a layer, that is left to it."""
    if not isinstance(part, ModulesToSaveWrapper):
        for weight in part.parameters(recurse=False):
            weight.requires_grad_(True)
        for child in part.children():
            thaw(child)


def merged_copy(model: PeftModel) -> PreTrainedModel:
    """An ordinary model. Merging in place and undoing it would round the weights of a run that goes on."""
    return copy.deepcopy(model.base_model).merge_and_unload()
