"""Linear layers in int8, on ONNX Runtime's CPU kernels. They exist for x86 and ARM, and need no compiler."""

import torch
from torch import Tensor, nn

# Without VNNI, x86 adds pairs of products in 16 bits, which weights of a full 8 bits would overflow.
_LARGEST_WEIGHT = 63
_MAX_THREADS = 4  # Every layer has a pool of its own.


class Int8Linear(nn.Module):
    """Stands in for a linear layer when answering. Weights have a scale per output, and inputs one per call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        try:  # transformers does not demand of remote code what it imports under `try`.
            import onnxruntime
            from onnx import TensorProto, helper, numpy_helper
        except ImportError as error:
            raise ValueError(
                f'int8 needs ONNX Runtime ({error}): run `pip install onnx onnxruntime`, or choose "fp32" or "bf16".'
            ) from error

        weight = linear.weight.detach().float()
        scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        constants = {"weight": (weight / scales[:, None]).round().to(torch.int8).T, "scales": scales}
        constants["zero_points"] = torch.zeros_like(scales, dtype=torch.int8)
        if linear.bias is not None:
            constants["bias"] = linear.bias.detach().float()
        graph = helper.make_graph(
            [helper.make_node("DynamicQuantizeMatMul", ["input", *constants], ["output"], domain="com.microsoft")],
            "linear",
            [helper.make_tensor_value_info("input", TensorProto.FLOAT, None)],
            [helper.make_tensor_value_info("output", TensorProto.FLOAT, None)],
            [numpy_helper.from_array(value.contiguous().numpy(), name) for name, value in constants.items()],
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(torch.get_num_threads(), _MAX_THREADS)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The next layer needs the cores.
        options.enable_cpu_mem_arena = False  # Else each layer would hold on to its largest batch.
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def forward(self, states: Tensor) -> Tensor:
        [output] = self.session.run(None, {"input": states.detach().float().contiguous().numpy()})
        return torch.from_numpy(output).to(states.dtype)


def quantize(model: nn.Module) -> None:
    """Replace every linear layer, in place."""
    for name in [name for name, module in model.named_modules() if isinstance(module, nn.Linear)]:
        model.set_submodule(name, Int8Linear(model.get_submodule(name)))  # type: ignore[arg-type]
