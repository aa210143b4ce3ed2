import os

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel

from hf_kgd.models.gnr.int8 import quantize
from hf_kgd.models.gnr.onnx_graph import Graph, onnx_libraries, sample_inputs
from hf_kgd.models.gnr.onnx_network import OnnxNetwork

SIZE = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}


def encoder(model_type="bert", **options):
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **SIZE, initializer_range=0.2, pad_token_id=1, **options)
    return AutoModel.from_config(config).eval().requires_grad_(False)


@pytest.fixture(scope="module")
def bert():
    network = encoder()
    return network, OnnxNetwork.from_network(network)


def assert_same_states(converted, network, lengths, **tolerances):
    inputs = sample_inputs(network, lengths)
    found, expected = (run(**inputs).last_hidden_state[inputs["attention_mask"] > 0] for run in (converted, network))
    torch.testing.assert_close(found, expected, **{"atol": 1e-4, "rtol": 0, **tolerances})


@settings(max_examples=25)
@given(st.lists(st.integers(1, 200), min_size=1, max_size=5))
def test_any_batch_gives_what_torch_gives(bert, lengths):
    network, converted = bert
    assert_same_states(converted, network, lengths)


@pytest.mark.parametrize(
    ("model_type", "options"),
    [("distilbert", {"hidden_dim": 64}), ("mpnet", {}), ("albert", {}), ("modernbert", {"local_attention": 16})],
)
def test_other_architectures_convert_and_quantize(model_type, options):
    network = encoder(model_type, **options)
    converted = OnnxNetwork.from_network(network)
    assert_same_states(converted, network, [150, 3])
    assert_same_states(OnnxNetwork(quantize(converted.graph), network.config), network, [40], atol=0.4)


def test_the_original_is_left_as_it_was(bert):
    network, _ = bert
    assert not network.training
    assert network.config._attn_implementation == "sdpa"


def test_a_network_that_branches_on_the_length_is_refused():
    network = encoder()
    network.embeddings.register_forward_hook(lambda _, __, states: -states if states.shape[1] > 100 else states)
    with pytest.raises(ValueError, match=r"bert network cannot run .* differ by .* on 128 tokens.*run it on torch"):
        OnnxNetwork.from_network(network, longest=128)


def test_int8_does_not_overflow_where_products_are_largest():
    network = encoder()
    layer = network.encoder.layer[0]
    layer.intermediate.dense.weight.zero_()
    layer.intermediate.dense.bias.fill_(5.0)  # Every input of the next layer is then the largest.
    layer.output.dense.weight[::2] = 0.1  # So is every weight of these rows.
    graph = quantize(OnnxNetwork.from_network(network).graph)
    assert_same_states(OnnxNetwork(graph, network.config), network, [9], atol=0.05)
    assert [name for name, weight in graph.weights.items() if weight.dtype == "f" and weight.ndim == 2] == [
        f"network.embeddings.{table}_embeddings.weight" for table in ("word", "position", "token_type")
    ]


@pytest.mark.parametrize("convert", [lambda graph: graph, quantize], ids=["fp32", "int8"])
def test_a_saved_graph_opens_in_onnx_runtime_alone_and_loads_again(bert, convert, tmp_path):
    network, converted = bert
    graph, inputs, files = convert(converted.graph), sample_inputs(network, [6, 2]), [tmp_path / "a", tmp_path / "b"]
    graph.save(*files)
    onnx, runtime = onnx_libraries()
    onnx.checker.check_model(files[0])
    [alone] = runtime.InferenceSession(files[0]).run(None, {name: value.numpy() for name, value in inputs.items()})
    expected = OnnxNetwork(graph, network.config)(**inputs).last_hidden_state
    torch.testing.assert_close(torch.from_numpy(alone), expected)
    torch.testing.assert_close(OnnxNetwork(Graph.load(*files), network.config)(**inputs).last_hidden_state, expected)


def test_it_stays_on_the_cpu(bert):
    _, converted = bert
    assert converted.to("cpu") is converted
    with pytest.raises(ValueError, match="CPU only, not on meta"):
        converted.to("meta")


def test_telemetry_is_off_unless_the_user_chose(monkeypatch):
    onnx_libraries()
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    onnx_libraries()
    assert os.environ.pop("ORT_DISABLE_TELEMETRY") == "0"
    onnx_libraries()
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
