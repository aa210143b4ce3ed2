"""The paper's baselines, as settings of the one model."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_skt import build, random_rows
from transformers import AutoModel

from hf_kgd import SKTConfig
from hf_kgd.models.skt.copy_decoder import mix, mixed_log_probs
from hf_kgd.models.skt.processing_skt import NO_KNOWLEDGE_TEXT

SETTINGS = [
    {},
    {"kind": "options"},
    {"kind": "options", "selector": "postks"},
    {"kind": "chat"},
    {"encoder_type": "gru", "selector": "postks", "knowledge_loss_weight": 0.0},
    {"encoder_type": "transformer", "selector": "memnet", "copy_mechanism": False, "teacher_forcing": True},
    {"encoder_type": "transformer", "selector": "none", "copy_mechanism": False},
]


def relabelled(rows, label):
    return [{"turns": [{**turn, "labels": [label]} for turn in row["turns"]]} for row in rows]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_one_turn_leaves_no_weight_out_of_the_backward_pass_as_ddp_requires(skt_parts, settings):
    model, processor = build(skt_parts, **settings)
    model.train()(**processor([{"turns": row["turns"][:1]} for row in random_rows(3)])).loss.backward()
    found = {name: weight.grad for name, weight in model.named_parameters() if weight.requires_grad}
    assert [name for name, gradient in found.items() if gradient is None or not gradient.isfinite().all()] == []


@pytest.mark.parametrize("encoder_type", ["gru", "transformer"])
def test_an_untrained_encoder_keeps_the_word_vectors(skt_parts, encoder_type):
    model, _ = build(skt_parts, encoder_type=encoder_type)
    vectors = AutoModel.from_pretrained(skt_parts["encoder"]).get_input_embeddings().weight
    assert torch.equal(model.get_input_embeddings().weight, vectors)


@pytest.mark.parametrize("selector", ["postks", "memnet"])
def test_turn_by_turn_losses_equal_a_transcription(skt_parts, selector):
    model, processor = build(skt_parts, selector=selector, knowledge_smoothing=0.0)
    [row], parts = relabelled(random_rows(1), 1), model.selector

    def vector(text):
        return model.encoder(torch.tensor([processor.tokenizer.encode(text)])).last_hidden_state[0].mean(0)

    state, losses = torch.zeros(16), []
    for turn in row["turns"]:
        pool = torch.stack([vector(NO_KNOWLEDGE_TEXT), *(vector(entry["text"]) for entry in turn["knowledge"])])
        prior = (pool @ parts.prior(torch.cat([state, vector(turn["user"])]))).softmax(0)
        state = parts.dialogue_gru(torch.cat([vector(turn["user"]), vector(turn["response"])]), state)
        if selector == "memnet":
            losses.append(-prior[2].log())
        else:
            posterior = (pool @ parts.posterior(state)).softmax(0)
            losses.append((posterior * (posterior / prior).log()).sum() - posterior[2].log())
    torch.testing.assert_close(model(**processor(row, with_labels=False)).loss, sum(losses) / len(losses))


@pytest.mark.parametrize("selector", ["sequential", "postks", "memnet"])
def test_only_the_sequential_selector_remembers_its_choices(skt_parts, selector):
    model, processor = build(skt_parts, selector=selector)
    first, second = (model.select(**processor(relabelled(random_rows(2), i)), gold_history=True) for i in (0, 1))
    assert torch.equal(first, second) == (selector != "sequential")


def test_without_a_selector_the_pool_changes_nothing(skt_parts):
    model, processor = build(skt_parts, selector="none")
    rows = relabelled(random_rows(2), -1)
    empty = [{"turns": [{**turn, "knowledge": []} for turn in row["turns"]]} for row in rows]
    torch.testing.assert_close(model(**processor(rows)).loss, model(**processor(empty)).loss)
    assert model.select(**processor(rows)).argmax(-1).tolist() == [0, 0]


def test_teacher_forcing_replies_from_the_gold_in_training_only(skt_parts):
    model, processor = build(skt_parts, teacher_forcing=True)
    first, second = (processor(relabelled(random_rows(2), label)) for label in (0, 1))
    assert torch.equal(model(**first).reply_nll, model(**second).reply_nll)
    from_gold = model(**second, choices=second["knowledge_labels"].long().argmax(-1)).reply_nll
    torch.testing.assert_close(model.train()(**second).reply_nll, from_gold)


def test_without_copying_the_decoder_gives_its_softmax(skt_parts):
    model, processor = build(skt_parts, copy_mechanism=False)
    seen = []
    model.decoder.output.register_forward_hook(lambda layer, inputs, output: seen.append(output[:, -1]))
    logits = model.generate(**processor(random_rows(2)), output_logits=True, return_dict_in_generate=True).logits
    torch.testing.assert_close(torch.stack(logits), torch.stack(seen).log_softmax(-1))


@given(st.lists(st.integers(0, 5), min_size=1, max_size=9), st.integers(0, 5), st.floats(0, 0.999), st.integers(0, 99))
def test_the_training_shortcut_equals_the_whole_mixture(source, target, gate, seed):
    scores = torch.randn(1, 6 + len(source), generator=torch.Generator().manual_seed(seed))
    logits, attention, sources = scores[:, :6], scores[:, 6:].softmax(-1), torch.tensor([source])
    whole = mix(logits.softmax(-1)[None], attention[None], sources, torch.tensor(gate)).log().flatten()
    found = mixed_log_probs(logits, attention, sources, torch.tensor([[gate]]), torch.tensor([[target]]))
    torch.testing.assert_close(found[:, 0], torch.stack([whole[target], whole.mean()]))


def test_the_kind_gate_runs_once_and_learns_its_labels(skt_parts):
    model, processor = build(skt_parts, "options")
    batch, seen = processor(random_rows(1)), []
    model.selector.relations.gate.register_forward_hook(lambda gate, inputs, output: seen.append(output))
    without = model(**batch).loss
    labelled = model(**{**batch, "kind_labels": torch.ones_like(batch["kind_labels"])}).loss
    assert len(seen) == 2
    torch.testing.assert_close(labelled - without, -seen[1].log_softmax(-1)[..., 1].mean())


@pytest.mark.parametrize(
    "settings", [{"selector": "x"}, {"encoder_type": "x"}, {"selector": "none", "relation_size": 8}]
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        SKTConfig(**settings)


def test_an_untrained_decoder_spreads_its_copying_over_the_source(skt_parts):
    model, _ = build(skt_parts)
    attention, _ = model.decoder._copying(torch.randn(1, 50, 16), torch.randn(1, 20, 16), torch.ones(1, 20))
    assert attention.amax(-1).mean() < 0.3
