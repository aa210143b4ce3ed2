"""The small weights of a preset, in fp16: a peft adapter's folder, or without LoRA a file of the trained tensors."""

from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file

from ..data.atomic import atomic_checkpoint, atomic_path

_ADAPTER_CONFIG, _ADAPTER_WEIGHTS = "adapter_config.json", "adapter_model.safetensors"


def save_trained_weights(model: Any, path: Path) -> None:
    """Write what a run trained. An adapter's folder is `path` without any `.safetensors`."""
    if not hasattr(model, "peft_config"):
        trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        with atomic_path(path) as file:
            save_file(_in_fp16(trained), file)
        return

    from peft import get_peft_model_state_dict  # It is slow to import, and a merged preset never needs it.

    adapter = _in_fp16(get_peft_model_state_dict(model, save_embedding_layers=False))
    with atomic_checkpoint(path.with_name(path.name.removesuffix(".safetensors"))) as staging:
        model.active_peft_config.save_pretrained(staging)
        save_file(adapter, staging / _ADAPTER_WEIGHTS, {"format": "pt"})


def trained_weights(preset: Path) -> list[Path]:
    """What `save_trained_weights` wrote into a preset's folder."""
    return sorted([*preset.glob("*.safetensors"), *(config.parent for config in preset.glob(f"*/{_ADAPTER_CONFIG}"))])


def with_trained_weights(model: Any, path: Path) -> Any:
    """A model that was made from the same pretrained parts, with those weights merged in."""
    if path.is_file():
        for name, tensor in load_file(path).items():
            model.get_parameter(name).data.copy_(tensor)
        return model

    from peft import PeftModel

    return PeftModel.from_pretrained(model, path, torch_device="cpu").merge_and_unload()


def _in_fp16(tensors: dict[str, Any]) -> dict[str, Any]:
    return {name: tensor.detach().half().cpu().contiguous() for name, tensor in tensors.items()}
