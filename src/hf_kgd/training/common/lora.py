"""LoRA through peft: adding it, training the heads beside it, and taking it off again."""

import copy
import inspect
import logging
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model
from peft.tuners.tuners_utils import BaseTunerLayer
from peft.utils import SAFETENSORS_WEIGHTS_NAME, ModulesToSaveWrapper
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import PreTrainedModel

from ...data.atomic import atomic_path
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


def prepare_adapters(model: PeftModel, heads: Iterable[nn.Module]) -> None:
    """Have `heads` train in full and be saved with the adapter, and see that the result can be merged."""
    network = model.get_base_model()
    if model.active_peft_config.task_type and not inspect.getfullargspec(type(network).forward).varkw:
        raise InputError(f"Leave task_type out of the LoraConfig: {type(network).__name__} is none of peft's tasks.")
    weights = [weight.requires_grad_(True) for head in heads for weight in _own_weights(head)]
    model.save_pretrained = partial(_save_adapter, model, weights)
    _freeze_tied_adapters(network)


def _own_weights(part: nn.Module) -> Iterator[nn.Parameter]:
    """Where peft was told to train a copy of a layer, that is left to it."""
    if not isinstance(part, ModulesToSaveWrapper):
        yield from part.parameters(recurse=False)
        for child in part.children():
            yield from _own_weights(child)


def _save_adapter(model: PeftModel, heads: list[Tensor], save_directory: str | Path, *args: Any, **kwargs: Any) -> None:
    """peft loads any weight that an adapter's file holds, but writes only those that it added itself."""
    type(model).save_pretrained(model, save_directory, *args, **kwargs)
    adapter = model.active_adapter
    file = Path(save_directory, "" if adapter == "default" else adapter, SAFETENSORS_WEIGHTS_NAME)
    if not kwargs.get("is_main_process", True):
        return
    if not file.exists():
        logger.warning(f"The trained heads are not saved, as there is no {file} for them to join.")
        return
    trained = {*heads, *(weight for weight in model.parameters() if weight.requires_grad)}
    others = {
        name: weight.detach().cpu().clone().contiguous()
        for name, weight in model.named_parameters()
        if weight in trained and model.peft_config.keys().isdisjoint(name.split("."))
    }
    with atomic_path(file) as staging:
        save_file(load_file(file) | others, staging, metadata={"format": "pt"})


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
