"""LoRA through peft: adding it, training the heads beside it, and taking it off again."""

import copy
import inspect
import logging
from collections.abc import Iterable
from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.tuners_utils import BaseTunerLayer
from peft.utils import ModulesToSaveWrapper
from peft.utils.other import set_additional_trainable_modules
from torch import nn
from transformers import PreTrainedModel

from ...errors import InputError

logger = logging.getLogger(__name__)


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


def prepare_adapters(model: nn.Module, heads: Iterable[nn.Module]) -> None:
    """If peft wraps the model, have `heads` train in full beside the adapter, and see that the result can be merged."""
    if not isinstance(model, PeftModel):
        if getattr(model, "peft_config", None):
            logger.warning(
                "After add_adapter the heads stay frozen, and only the adapter is saved. Use get_peft_model."
            )
        return
    network, config = model.get_base_model(), model.active_peft_config
    if config.task_type and not inspect.getfullargspec(type(network).forward).varkw:
        raise InputError(f"Leave task_type out of the LoraConfig: {type(network).__name__} is none of peft's tasks.")
    names = {module: name for name, module in network.named_modules()}
    layers = [layer for head in heads for layer in _layers_to_save(network, names[head])]
    config.modules_to_save = [*(config.modules_to_save or []), *layers] or None
    set_additional_trainable_modules(network, config, network.config, model.active_adapter)
    _freeze_tied_adapters(network)


def _layers_to_save(network: nn.Module, name: str) -> list[str]:
    """The layers of a head, for `modules_to_save`. peft's wrapper around the whole would hide the head's methods."""
    module = network.get_submodule(name)
    if isinstance(module, ModulesToSaveWrapper):
        return []
    if isinstance(module, BaseTunerLayer):  # `all-linear` reaches the heads, which need no adapter.
        module.merge()
        network.set_submodule(name, module.get_base_layer())
        return [name]
    if any(True for _ in module.parameters(recurse=False)):
        return [name]
    return [layer for child, _ in [*module.named_children()] for layer in _layers_to_save(network, f"{name}.{child}")]


def _freeze_tied_adapters(network: nn.Module) -> None:
    """`all-linear` reaches a generator's last layer. Merging its adapter would change the input embeddings too."""
    embeddings = {layer.weight for layer in network.modules() if isinstance(layer, nn.Embedding)}
    for name, layer in network.named_modules():
        base = layer.get_base_layer() if isinstance(layer, BaseTunerLayer) else None
        if isinstance(base, nn.Linear) and base.weight in embeddings:
            logger.warning(f"{name} shares its weights with the embeddings, so its adapter is not trained.")
            layer.requires_grad_(False)


def merged(model: nn.Module) -> Any:
    """An ordinary model, whether peft wraps the whole, a part or nothing."""
    wrapped = [name for name, part in model.named_modules() if isinstance(part, PeftModel)]
    if not wrapped:
        return model
    result: Any = copy.deepcopy(model)  # Merging in place and undoing it would round the weights of a run that goes on.
    if isinstance(result, PeftModel):
        return result.merge_and_unload()
    for name in wrapped:
        result.set_submodule(name, result.get_submodule(name).merge_and_unload())
    return result
