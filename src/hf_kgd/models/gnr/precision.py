"""Cheaper arithmetic for answering."""

import torch
from transformers import PreTrainedModel

from .int8 import is_quantized, quantize
from .onnx_network import OnnxNetwork, check_is_cpu, hub_networks

PRECISIONS = ("fp32", "bf16", "int8")


def set_precision(model: PreTrainedModel, precision: str) -> None:
    """Convert the transformer reader's encoders in place. The search and the small scorers stay as they are."""
    if precision not in PRECISIONS:
        raise ValueError(f"precision must be one of {', '.join(PRECISIONS)}, not {precision!r}.")
    if precision != "fp32" and model.config.reader != "transformer":
        raise ValueError(f"Only the transformer reader runs in {precision}: leave precision out for this model.")
    converted = {path: in_precision(network, precision) for path, network in hub_networks(model)}
    for path, network in converted.items():
        model.set_submodule(path, network)
    if precision == "fp32":
        model.float()


def in_precision(network: PreTrainedModel | OnnxNetwork, precision: str) -> PreTrainedModel | OnnxNetwork:
    """The network to use in its place. int8 always runs on ONNX Runtime, and bf16 on torch."""
    if not isinstance(network, OnnxNetwork):
        if precision != "int8":
            return network.to(torch.bfloat16 if precision == "bf16" else torch.float32)
        check_is_cpu(network.device)
        network = OnnxNetwork.from_network(network)
    current = "int8" if is_quantized(network.graph) else "fp32"
    if precision == current:
        return network
    if precision == "int8":
        return OnnxNetwork(quantize(network.graph), network.config)
    raise ValueError(f"This model runs on ONNX Runtime, in {current}: for {precision}, load the original checkpoint.")
