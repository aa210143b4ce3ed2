import pytest
import torch
from tiny_skt import KINDS, build, random_rows, unanswered

import hf_kgd


def saved(model, processor, folder):
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_the_weights_get_the_dtype_that_is_asked_for(skt_parts, tmp_path, kind):
    folder = saved(*build(skt_parts, kind), tmp_path)
    assert hf_kgd.load(folder).model.dtype == torch.float32
    pipe = hf_kgd.load(folder, dtype="bfloat16")
    assert {weight.dtype for weight in pipe.model.parameters()} == {torch.bfloat16}
    assert 0 < pipe(unanswered(random_rows(1)[0]))["score"] <= 1


def test_in_float16_only_the_generator_keeps_layers_in_float32(skt_parts, tmp_path):
    pipe = hf_kgd.load(saved(*build(skt_parts, "options"), tmp_path), dtype=torch.float16)
    kept = {name.split(".")[-2] for name, weight in pipe.model.named_parameters() if weight.dtype == torch.float32}
    assert kept == {"wo"}
    assert 0 < pipe({"turns": [{"user": "ant", "knowledge": ["red ant", "fox"]}]})["score"] <= 1


@pytest.mark.parametrize("dtype", ["bf16", "int8", "nn"])
def test_a_bad_dtype_is_refused_before_any_download(dtype):
    with pytest.raises(hf_kgd.InputError, match='such as "float32"'):
        hf_kgd.load("dialogue", dtype=dtype)


def test_only_a_linker_takes_a_knowledge_base(skt_parts, tmp_path):
    folder = saved(*build(skt_parts), tmp_path)
    assert "response" in hf_kgd.load(folder, kb=None)(unanswered(random_rows(1)[0]))
    with pytest.raises(hf_kgd.InputError, match="does not link entities"):
        hf_kgd.load(folder, kb="wiki.kb")


@pytest.mark.parametrize("is_tied", [True, False])
def test_a_generators_last_layer_loads_as_it_was_saved_and_quietly(skt_parts, tmp_path, monkeypatch, is_tied):
    model, processor = build(skt_parts, "options")
    if not is_tied:
        model.decoder.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.decoder.shared.weight))
    folder, warnings = saved(model, processor, tmp_path), []
    monkeypatch.setattr("transformers.modeling_utils.logger.warning", warnings.append)
    generator = hf_kgd.load(folder).model.decoder
    assert torch.equal(generator.lm_head.weight, model.decoder.lm_head.weight)
    assert (generator.lm_head.weight is generator.shared.weight) == is_tied
    assert not warnings
