"""Cheaper arithmetic for answering."""

import torch
from transformers import PreTrainedModel

from .int8 import quantize

PRECISIONS = ("fp32", "bf16", "int8")


def set_precision(model: PreTrainedModel, precision: str) -> None:
    """Convert the transformer reader's two encoders in place. The search and the small scorers stay as they are."""
    if precision not in PRECISIONS:
        raise ValueError(f"precision must be one of {', '.join(PRECISIONS)}, not {precision!r}.")
    if precision == "fp32":
        model.float()
    elif model.config.reader != "transformer":
        raise ValueError(f"Only the transformer reader runs in {precision}: leave precision out for this model.")
    else:
        for part in model.reader.reranker, model.reader.encoder:
            convert_encoder(part, precision)


def convert_encoder(encoder: PreTrainedModel, precision: str) -> None:
    if precision == "bf16":
        encoder.to(torch.bfloat16)
    elif precision == "int8":
        if encoder.device.type != "cpu":
            raise ValueError(
                f"int8 runs on a CPU only, not on {encoder.device}: set the device to cpu, or choose bf16."
            )
        quantize(encoder.float().base_model)
