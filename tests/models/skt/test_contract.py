"""What SKT's parts add to the contract that the common tests check for every architecture."""

import pytest
import torch
from tiny_skt import build, random_rows
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import Trainer, TrainingArguments

import hf_kgd
from hf_kgd.models.skt.dialogue_rows import parse_dialogue
from hf_kgd.training.skt.evaluation import predict, score

VARIANTS = [{}, {"kind": "options"}, {"kind": "chat"}, {"encoder_type": "gru"}, {"encoder_type": "transformer"}]


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_an_added_token_is_read_saved_and_reloaded(skt_parts, settings, tmp_path):
    model, processor = build(skt_parts, **settings)
    row = {"turns": [{"user": "yak", "response": "yak ant", "knowledge": ["red yak", "bee"], "labels": [0]}]}
    processor(row)  # It remembers "yak" as unknown.
    processor.tokenizer.add_tokens(["yak"])
    size = model.resize_token_embeddings(len(processor.tokenizer)).num_embeddings
    batch = processor(row)
    assert batch["input_ids"].max() == size - 1
    model.save_pretrained(tmp_path)
    loaded = hf_kgd.SKTModel.from_pretrained(tmp_path)
    torch.testing.assert_close(loaded(**batch).loss, model(**batch).loss)
    assert torch.equal(loaded.generate(**batch, num_beams=2), model.generate(**batch, num_beams=2))
    if "kind" not in settings:
        written = model.generate(**batch, sequence_bias={(size - 1,): 999.0}, max_new_tokens=1)
        assert processor.decode_replies(written) == ["yak"]


def test_resizing_leaves_a_generators_own_last_layer_alone(skt_parts, tmp_path):
    model, _ = build(skt_parts, "options")
    model.decoder.lm_head.weight = own = nn.Parameter(torch.randn_like(model.decoder.shared.weight))  # as in Flan-T5
    model.save_pretrained(tmp_path)
    loaded = hf_kgd.SKTModel.from_pretrained(tmp_path)
    loaded.resize_token_embeddings(40)
    assert torch.equal(loaded.decoder.lm_head.weight, own)


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_attentions_and_hidden_states_change_no_result(skt_parts, settings):
    model, processor = build(skt_parts, **settings)
    batch, before = processor(random_rows(2)), model.decoder.config._attn_implementation
    output = model(**batch, output_attentions=True, output_hidden_states=True)
    torch.testing.assert_close(output.loss, model(**batch).loss)
    assert output.hidden_states[-1].shape == (*batch["input_ids"].shape, 16)
    assert len(output.decoder_hidden_states[-1]) == batch["response_mask"].sum()
    assert (output.attentions is None) == (settings == {"encoder_type": "gru"})
    for weights in *(output.attentions or ()), output.decoder_attentions[0][..., -1, :]:
        torch.testing.assert_close(weights.sum(-1), torch.ones(weights.shape[:-1]))
    assert model.decoder.config._attn_implementation == before


def test_the_config_can_ask_for_attentions(skt_parts, tmp_path):
    model, processor = build(skt_parts)
    model.config.output_attentions = True
    model.save_pretrained(tmp_path)
    for asked in model, hf_kgd.SKTModel.from_pretrained(tmp_path):
        output = asked(**processor(random_rows(1)))
        assert (len(output.attentions), len(output.decoder_attentions), len(output.cross_attentions)) == (1, 2, 2)
        assert asked(**processor(random_rows(1)), output_attentions=False).attentions is None


@pytest.mark.parametrize("kind", ["options", "chat"])
def test_a_plain_trainer_joins_uneven_batches_and_leaves_the_special_tokens(skt_parts, kind, tmp_path):
    (model, processor), rows = build(skt_parts, kind), random_rows(5)
    processor.tokenizer.eos_token = "[SEP]"  # as RoBERTa's has one
    tokens = [model.generation_config.pad_token_id, model.generation_config.eos_token_id]
    settings = {"max_steps": 1, "per_device_eval_batch_size": 2, "use_cpu": True}
    collator, args = hf_kgd.SKTCollator(processor), TrainingArguments(tmp_path, **settings)
    trainer = Trainer(model, args, collator, rows, processing_class=processor)
    trainer.train()
    (_, choices), _, metrics = trainer.predict(rows)
    expected = predict(model, processor, [*map(parse_dialogue, rows)], perplexity=False, generate=False)
    assert choices[choices != -100].tolist() == [prediction.index + 1 for prediction in expected]
    assert metrics["test_loss"] > 0
    saved = hf_kgd.load(tmp_path / "checkpoint-1").model.generation_config
    assert [saved.pad_token_id, saved.eos_token_id] == tokens


class WithoutFloat64(TorchDispatchMode):
    """As on Apple's MPS."""

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **(kwargs or {}))
        assert torch.float64 not in [getattr(leaf, "dtype", None) for leaf in tree_leaves(result)], operator
        return result


@pytest.mark.parametrize("kind", ["paper", "options", "chat"])
def test_training_and_evaluation_need_no_float64(skt_parts, kind):
    (model, processor), dialogues = build(skt_parts, kind), [*map(parse_dialogue, random_rows(1))]
    batch = hf_kgd.SKTCollator(processor)(dialogues)
    with WithoutFloat64():
        model.train()(**{name: tensor.clone() for name, tensor in batch.items()}).loss.backward()
        assert score(predict(model, processor, dialogues))["turns"] == 2


@pytest.mark.parametrize("settings", [{"encoder_type": "gru"}, {"kind": "options"}], ids=str)
def test_autocast_never_reaches_a_gru(skt_parts, settings):
    (model, processor), seen = build(skt_parts, **settings), set()

    def record(rnn, inputs):
        seen.add((rnn, torch.is_autocast_enabled("cpu"), *{values.data.dtype for values in inputs}))

    rnns = [module for module in model.modules() if isinstance(module, nn.GRU | nn.GRUCell)]
    for rnn in rnns:
        rnn.register_forward_pre_hook(record)
    with torch.autocast("cpu", torch.bfloat16):
        loss = model.train()(**processor(random_rows(1))).loss
    loss.backward()
    assert seen == {(rnn, False, torch.float32) for rnn in rnns}
