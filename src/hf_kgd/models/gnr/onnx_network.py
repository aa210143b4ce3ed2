"""Runs a Hub encoder on ONNX Runtime, in its place inside a model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.utils import ModelOutput

from .onnx_graph import Graph, onnx_libraries, sample_inputs, trace

_TOLERANCE = 1e-3  # of the largest output. Rounding alone gives about a thousandth of this.


@dataclass
class OnnxOutput(ModelOutput):
    """Those that the original network has. The last two are always `None`."""

    last_hidden_state: Tensor | None = None
    logits: Tensor | None = None
    start_logits: Tensor | None = None
    end_logits: Tensor | None = None
    hidden_states: Any = None
    attentions: Any = None


class OnnxNetwork(nn.Module):
    """Called as the network that it replaces, for inference on a CPU. It uses as many threads as torch does."""

    device, dtype = torch.device("cpu"), torch.float32
    is_inference_only = True

    def __init__(self, graph: Graph, config: PreTrainedConfig) -> None:
        super().__init__()
        _, runtime = onnx_libraries()
        self.graph, self.config, self.training = graph, config, False
        options = runtime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Threads spin between a pass's operators, but not after it: torch or the next network then needs the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # It would keep a plan for each shape of input.
        options.log_severity_level = 4  # Every error is raised too.
        self._weights = [runtime.OrtValue.ortvalue_from_numpy(weight) for weight in graph.weights.values()]
        options.add_external_initializers(list(graph.weights), self._weights)
        self._session = runtime.InferenceSession(graph.serialized(), options, ["CPUExecutionProvider"])

    @classmethod
    def from_network(cls, network: PreTrainedModel, longest: int = 32) -> "OnnxNetwork":
        """A trace follows one path through the code, so it is tested on other shapes, up to `longest` tokens."""
        onnx_libraries()
        try:
            converted = cls(trace(network.float()), network.config)
            for lengths in [4], [19, 5, 12], [longest]:
                converted._check_against(network, sample_inputs(network, lengths))
        except Exception as error:  # ONNX Runtime's errors share no other base.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise ValueError(
                f"This {network.config.model_type} network cannot run on ONNX Runtime ({cause}): run it on torch, "
                "in fp32 or bf16."
            ) from error
        return converted

    @torch.no_grad()
    def _check_against(self, network: PreTrainedModel, inputs: dict[str, Tensor]) -> None:
        expected = network(**inputs, return_dict=True)
        for name, found in self(**inputs).items():
            read = ... if name == "logits" else inputs["attention_mask"].bool()
            error = (found - expected[name])[read].abs().max()
            if not error <= _TOLERANCE * expected[name][read].abs().max().clamp(min=1):
                raise ValueError(f"its {name} differ by {error:.2g} on {inputs['input_ids'].shape[1]} tokens")

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        token_type_ids: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        return_dict: bool = True,
    ) -> OnnxOutput | tuple:
        if self.training or output_hidden_states or output_attentions:
            raise ValueError(
                "On ONNX Runtime a model cannot be trained, and gives no hidden states or attentions: load the "
                "original checkpoint, in fp32 or bf16."
            )
        types = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        given = {"input_ids": input_ids, "attention_mask": attention_mask, "token_type_ids": types}
        inputs = {value.name: given[value.name].long().contiguous().numpy() for value in self._session.get_inputs()}
        names = [value.name for value in self._session.get_outputs()]
        output = OnnxOutput(**dict(zip(names, map(torch.from_numpy, self._session.run(names, inputs)), strict=True)))
        return output if return_dict else output.to_tuple()

    def set_attn_implementation(self, name: str) -> None:
        """The graph's is fixed. Callers switch it to ask for attentions, which `forward` then refuses."""

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> "OnnxNetwork":
        """What `to` and `cuda` call."""
        check_is_cpu(fn(torch.empty(0)).device)
        return self


def check_is_cpu(device: torch.device) -> None:
    if device.type != "cpu":
        raise ValueError(
            f"ONNX and int8 run on a CPU only, not on {device}: set the device to cpu, or run the original "
            "checkpoint in fp32 or bf16."
        )


def hub_networks(model: nn.Module) -> Iterator[tuple[str, Any]]:
    """The outermost Hub networks inside `model`, on torch or on ONNX Runtime, with their paths."""
    for name, child in model.named_children():
        if isinstance(child, PreTrainedModel | OnnxNetwork):
            yield name, child
        else:
            yield from ((f"{name}.{path}", network) for path, network in hub_networks(child))


def is_on_onnx_runtime(model: nn.Module) -> bool:
    return any(isinstance(network, OnnxNetwork) for _, network in hub_networks(model))
