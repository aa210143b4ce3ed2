"""Answers that are grounded in text and show their source."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `hf-kgd --help` does not wait for torch.
_HOMES = {
    "Assistant": "assistant.assistant",
    "DeepTypeCollator": "training.deeptype.collator",
    "DeepTypeConfig": "models.registry",
    "DeepTypeModel": "models.registry",
    "DeepTypePipeline": "models.registry",
    "DeepTypeProcessor": "models.registry",
    "DeepTypeTrainer": "training.deeptype.trainer",
    "DeepTypeTrainingArguments": "training.deeptype.arguments",
    "GNRCollator": "training.gnr.collator",
    "GNRConfig": "models.registry",
    "GNRModel": "models.registry",
    "GNRPipeline": "models.registry",
    "GNRProcessor": "models.registry",
    "GNRTrainer": "training.gnr.trainer",
    "GNRTrainingArguments": "training.gnr.arguments",
    "InputError": "errors",
    "load": "presets.loading",
    "read_document": "documents.reading",
    "SKTCollator": "training.skt.collator",
    "SKTConfig": "models.registry",
    "SKTModel": "models.registry",
    "SKTPipeline": "models.registry",
    "SKTProcessor": "models.registry",
    "SKTTrainer": "training.skt.trainer",
    "SKTTrainingArguments": "training.skt.arguments",
    "TypeSwaps": "data.swaps.swapper",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
