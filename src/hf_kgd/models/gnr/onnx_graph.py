"""A Hub encoder as an ONNX graph, for any batch size and length."""

import importlib
import io
import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from .windows import eager_attention

_OUTPUTS = "last_hidden_state", "logits", "start_logits", "end_logits"
_OPSET = 20  # the first with GELU as one operator
_ALIGNMENT = 64


def onnx_libraries() -> tuple[Any, Any]:
    """`onnx` and `onnxruntime`. With import statements, transformers would demand them of every user of this code."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Its builds otherwise report each session to Microsoft.
    try:
        return importlib.import_module("onnx"), importlib.import_module("onnxruntime")
    except ImportError as error:
        raise ValueError(
            f"ONNX and int8 need the onnx extra ({error}). In hf-kgd's folder, run `pip install '.[onnx]'`, or "
            "anywhere `pip install onnx onnxruntime`."
        ) from error


class Graph(NamedTuple):
    """An `onnx.ModelProto` whose weights are held apart, so that they are not copied and may exceed its 2 GB."""

    proto: Any
    weights: dict[str, np.ndarray]

    def serialized(self, weights_file: str = "weights") -> bytes:
        """The graph, with references to where `save` puts each weight."""
        onnx, _ = onnx_libraries()
        proto, offset = onnx.ModelProto(), 0
        proto.CopyFrom(self.proto)
        for name, weight in self.weights.items():
            element = onnx.helper.np_dtype_to_tensor_dtype(weight.dtype)
            tensor = proto.graph.initializer.add(name=name, dims=weight.shape, data_type=element)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            for key, value in ("location", weights_file), ("offset", offset), ("length", weight.nbytes):
                tensor.external_data.add(key=key, value=str(value))
            offset += weight.nbytes + -weight.nbytes % _ALIGNMENT
        return proto.SerializeToString()

    def save(self, file: Path, weights_file: Path) -> None:
        """In ONNX's layout for external data, which any ONNX tool opens if the two files stay side by side."""
        file.write_bytes(self.serialized(weights_file.name))
        with weights_file.open("wb") as stream:
            for weight in self.weights.values():
                stream.writelines([weight.data, bytes(-weight.nbytes % _ALIGNMENT)])

    @classmethod
    def load(cls, file: Path, weights_file: Path) -> "Graph":
        onnx, _ = onnx_libraries()
        proto, stored, weights = onnx.load_from_string(file.read_bytes()), np.memmap(weights_file, mode="c"), {}
        for tensor in proto.graph.initializer:
            offset = onnx.external_data_helper.ExternalDataInfo(tensor).offset
            dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
            weights[tensor.name] = np.ndarray(tuple(tensor.dims), dtype, stored, offset)
        del proto.graph.initializer[:]
        return cls(proto, weights)


def sample_inputs(network: PreTrainedModel, lengths: list[int]) -> dict[str, Tensor]:
    """A padded batch of random tokens, with a row for each length."""
    config, places, ends = network.config, torch.arange(max(lengths)), torch.tensor(lengths)[:, None]
    mask = places < ends
    ids = torch.randint(config.vocab_size, mask.shape, generator=torch.Generator().manual_seed(0))
    inputs = {"input_ids": ids.where(mask, config.pad_token_id or 0), "attention_mask": mask.long()}
    if getattr(config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = (mask & (places >= ends // 2)).long()
    return inputs


def trace(network: PreTrainedModel) -> Graph:
    """Record one pass of an fp32 network. The graph shares the network's weights."""
    onnx, _ = onnx_libraries()
    inputs, stream = sample_inputs(network, [13, 7]), io.BytesIO()
    wrapper = _TensorsOnly(network, list(inputs)).eval()
    with torch.no_grad(), eager_attention(network), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They say that a trace may not generalise, which the caller tests.
        outputs = wrapper.named_outputs(*inputs.values())
        axes = {name: {0: "batch", 1: "tokens"} for name in [*inputs, *outputs]} | {"logits": {0: "batch"}}
        # The torch.export exporter takes ten seconds over a small encoder, too long to wait at each load in int8.
        torch.onnx.export(
            wrapper,
            tuple(inputs.values()),
            stream,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=_OPSET,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            export_params=False,
            keep_initializers_as_inputs=True,
            do_constant_folding=False,
        )
    proto, state, weights = onnx.load_from_string(stream.getvalue()), wrapper.state_dict(), {}
    for value in [value for value in proto.graph.input if value.name not in inputs]:
        weights[value.name] = state[value.name].contiguous().numpy()
        proto.graph.input.remove(value)
    return Graph(proto, weights)


class _TensorsOnly(nn.Module):
    """The exporter passes and expects plain tuples of tensors."""

    def __init__(self, network: PreTrainedModel, input_names: list[str]) -> None:
        super().__init__()
        self.network, self.input_names = network, input_names

    def named_outputs(self, *inputs: Tensor) -> dict[str, Tensor]:
        output = self.network(**dict(zip(self.input_names, inputs, strict=True)), return_dict=True)
        return {name: output[name] for name in _OUTPUTS if name in output}

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.named_outputs(*inputs).values())
