"""A graph's linear layers in int8, on ONNX Runtime's CPU kernels. They exist for x86 and ARM, and need no compiler."""

import copy

import numpy as np
import torch

from .onnx_graph import Graph, onnx_libraries

# Without VNNI, x86 adds pairs of products in 16 bits, which weights of a full 8 bits would overflow.
_LARGEST_WEIGHT = 63
_FEWEST_OUTPUTS = 8  # A narrower layer is a head: it costs nothing, and its errors would go straight into the scores.
_OPERATOR, _DOMAIN = "DynamicQuantizeMatMul", "com.microsoft"


def is_quantized(graph: Graph) -> bool:
    return any(node.op_type == _OPERATOR for node in graph.proto.graph.node)


def quantize(graph: Graph) -> Graph:
    """Weights get a scale for each output, and a layer's input gets one for each call. Embeddings stay in fp32."""
    onnx, _ = onnx_libraries()
    proto, weights = copy.deepcopy(graph.proto), dict(graph.weights)
    nodes = proto.graph.node
    # A linear layer is traced as `MatMul(states, Transpose(weight))`.
    transposed = {node.output[0]: node.input[0] for node in nodes if node.op_type == "Transpose"}
    for node in nodes:
        name = transposed.get(node.input[1], "") if node.op_type == "MatMul" else ""
        if name in weights and weights[name].ndim == 2 and len(weights[name]) >= _FEWEST_OUTPUTS:
            parts = {f"{name}.{part}": values for part, values in _quantized(weights[name]).items()}
            weights |= parts
            node.op_type, node.domain, node.input[1:] = _OPERATOR, _DOMAIN, list(parts)
    proto.opset_import.append(onnx.helper.make_opsetid(_DOMAIN, 1))

    read = {name for node in nodes for name in node.input}
    for node in [node for node in nodes if transposed.get(node.output[0]) in weights and node.output[0] not in read]:
        nodes.remove(node)
    read = {name for node in nodes for name in node.input}
    return Graph(proto, {name: weight for name, weight in weights.items() if name in read})


def _quantized(weight: np.ndarray) -> dict[str, np.ndarray]:
    """From `(outputs, inputs)` to the operator's arguments, in its order."""
    values = torch.from_numpy(weight)
    scales = values.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
    rounded = (values / scales[:, None]).round().to(torch.int8).T.contiguous()
    return {"int8": rounded.numpy(), "scales": scales.numpy(), "zero_points": np.zeros(len(scales), np.int8)}
