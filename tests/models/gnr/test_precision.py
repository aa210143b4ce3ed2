import sys
from pathlib import Path

import pytest
import torch
from tiny_gnr import QUESTION, STORY, make_pipeline
from transformers.dynamic_module_utils import get_imports

from hf_kgd.models.gnr import GNRPipeline, onnx_graph
from hf_kgd.models.gnr.int8 import is_quantized
from hf_kgd.models.gnr.precision import set_precision


@pytest.fixture
def exact(gnr_parts):
    return make_pipeline("transformer", gnr_parts)


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_lower_precision_changes_the_scores_only_a_little(precision, exact):
    expected = exact(QUESTION, STORY)
    cheap = GNRPipeline(model=exact.model, processor=exact.processor, precision=precision, device="cpu")
    scores = {(found["start"], found["end"]): found["score"] for found in cheap(QUESTION, STORY, top_k=9)}
    assert expected["score"] != scores[expected["start"], expected["end"]] == pytest.approx(expected["score"], rel=0.3)
    for part in cheap.model.reader.encoder, cheap.model.reader.reranker:
        assert is_quantized(part.graph) if precision == "int8" else part.dtype == torch.bfloat16


def test_an_int8_model_refuses_to_be_saved_or_to_change_precision(exact, tmp_path):
    set_precision(exact.model, "int8")
    with pytest.raises(ValueError, match="save the original"):
        exact.save_pretrained(tmp_path)
    set_precision(exact.model, "int8")
    for precision in "fp32", "bf16":
        with pytest.raises(ValueError, match=f"in int8: for {precision}, load the original"):
            set_precision(exact.model, precision)


def test_int8_is_refused_off_the_cpu(exact):
    with pytest.raises(ValueError, match="not on meta: set the device to cpu"):
        set_precision(exact.model.to("meta"), "int8")


@pytest.mark.parametrize("library", ["onnx", "onnxruntime"])
def test_only_int8_needs_its_libraries(library, exact, monkeypatch):
    expected = exact(QUESTION, STORY)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ValueError, match="pip install onnx onnxruntime"):
        set_precision(exact.model, "int8")
    assert exact(QUESTION, STORY) == expected
    assert not any(library in get_imports(file) for file in Path(onnx_graph.__file__).parent.glob("*.py"))
