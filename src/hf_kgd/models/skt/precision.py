"""Keeping the GRUs out of mixed precision."""

from typing import Any

import torch
from torch import nn


def without_autocast(rnn: nn.Module, *inputs: Any) -> Any:
    """Run a recurrent layer in the dtype of its weights.

    CUDA's autocast runs cuDNN's RNNs in float16 even when asked for bfloat16, and then nothing scales their gradients.
    It also lowers the cells, whose rounding errors add up from step to step.
    """
    weight = next(rnn.parameters())
    with torch.autocast(weight.device.type, enabled=False):
        return rnn(*(values.to(weight.dtype) for values in inputs))
