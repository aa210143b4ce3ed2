"""The model against a slow transcription of the paper: one text, one turn and one token at a time."""

import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_skt import build, random_rows

from hf_kgd.models.skt import selector
from hf_kgd.models.skt.copy_decoder import mix
from hf_kgd.models.skt.processing_skt import NO_KNOWLEDGE_TEXT


def gru(cell, x, h):
    (xr, xz, xn), (hr, hz, hn) = (
        (cell.weight_ih @ x + cell.bias_ih).chunk(3),
        (cell.weight_hh @ h + cell.bias_hh).chunk(3),
    )
    reset, update = torch.sigmoid(xr + hr), torch.sigmoid(xz + hz)
    return (1 - update) * torch.tanh(xn + reset * hn) + update * h


def literal_reply_loss(model, memory, source, reply):
    decoder, smoothing, loss = model.decoder, model.config.response_smoothing, 0
    for n in range(1, len(reply)):
        embedded = model.encoder.embeddings.word_embeddings(torch.tensor([reply[:n]]))
        h = decoder.stack(inputs_embeds=embedded, encoder_hidden_states=memory[None]).last_hidden_state[0, -1]  # (9)
        p_gen = (decoder.output.weight @ h).softmax(0)  # (10)
        p_copy = (decoder.copy_key(memory) @ decoder.copy_query(h)).softmax(0)  # (10)
        alpha = decoder.copy_gate(p_copy @ decoder.copy_value(memory)).sigmoid()
        copied = torch.stack([p_copy[torch.tensor(source) == word].sum() for word in range(len(p_gen))])
        p = (1 - alpha) * p_gen + alpha * copied  # (11)
        loss = loss - (1 - smoothing) * p[reply[n]].log() - smoothing * p.log().mean()
    return loss


def literal_loss(model, tokenizer, row, noise=None):
    def encode(text):
        ids = tokenizer.encode(text)
        states = model.encoder(torch.tensor([ids])).last_hidden_state[0]
        return ids, states, states.mean(0)  # (1)

    parts, config, losses = model.selector, model.config, []
    d_xy = d_k = torch.zeros(16)
    for turn in row["turns"]:
        (x, states_x, h_x), (y, _, h_y) = encode(turn["user"]), encode(turn["response"])
        pool = [encode(text) for text in [NO_KNOWLEDGE_TEXT, *(entry["text"] for entry in turn["knowledge"])]]
        h_k = torch.stack([vector for _, _, vector in pool])
        prior = (h_k @ (parts.prior.weight @ torch.cat([d_xy, h_x, d_k]))).softmax(0)  # (5), (7)
        d_xy = gru(parts.dialogue_gru, torch.cat([h_x, h_y]), d_xy)
        posterior = (h_k @ (parts.posterior.weight @ torch.cat([d_xy, d_k]))).softmax(0)  # (6), (8)
        if noise is None:
            z = torch.eye(len(pool))[posterior.argmax()]
        else:
            soft = ((posterior.log() + noise[: len(pool)]) / 0.1).softmax(0)
            z = torch.eye(len(pool))[soft.argmax()] + soft - soft.detach()
        d_k = gru(parts.history_gru, z @ h_k, d_k)
        k = pool[z.argmax()][0]
        fitted = [torch.cat([states, torch.zeros(len(k), 16)])[: len(k)] for _, states, _ in pool]
        states_k = sum(weight * states for weight, states in zip(z, fitted, strict=True))

        loss = literal_reply_loss(model, torch.cat([states_k, states_x]), k + x, y)
        loss = loss + (posterior * (posterior / prior).log()).sum()
        if turn["labels"]:
            gold = sum(posterior[label + 1] for label in set(turn["labels"]))
            loss = loss - config.knowledge_loss_weight * (0.9 * gold.log() + 0.1 * posterior.log().mean())
        losses.append(loss)
    return sum(losses) / len(losses)  # (12)


@pytest.mark.parametrize("sampling", [False, True])
def test_loss_and_gradient_equal_the_transcription(skt_parts, monkeypatch, sampling):
    model, processor = build(skt_parts, knowledge_loss_weight=0.7)
    with torch.no_grad():  # A flat posterior keeps the sample's gradient far from zero.
        model.selector.posterior.weight *= 0.1
    noise = torch.tensor([0.1, 0.3, 0.0, 0.25, 0.2, 0.35, 0.15])

    def fixed_gumbel_softmax(logits, tau, hard):
        soft = ((logits + noise[: logits.shape[-1]]) / tau).softmax(-1)
        return torch.eye(logits.shape[-1])[soft.argmax(-1)] + soft - soft.detach()

    monkeypatch.setattr(selector.nn.functional, "gumbel_softmax", fixed_gumbel_softmax)
    rows, weights = random_rows(3), [weight for weight in model.parameters() if weight.requires_grad]
    loss = model.train(sampling)(**processor(rows)).loss
    literal = sum(literal_loss(model, processor.tokenizer, row, noise if sampling else None) for row in rows) / 3
    torch.testing.assert_close(loss, literal)
    for ours, theirs in zip(torch.autograd.grad(loss, weights), torch.autograd.grad(literal, weights), strict=True):
        torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-3)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=9), st.floats(0, 1), st.integers(0, 99))
def test_the_mixture_sums_to_one_whichever_words_repeat(source, gate, seed):
    scores = torch.randn(1, 2, 6 + len(source), generator=torch.Generator().manual_seed(seed))
    mixed = mix(scores[..., :6].softmax(-1), scores[..., 6:].softmax(-1), torch.tensor([source]), torch.tensor(gate))
    torch.testing.assert_close(mixed.sum(-1), torch.ones(1, 2))


def test_the_decoder_gives_a_distribution_over_a_padded_batch(skt_parts):
    model, processor = build(skt_parts)
    output = model.generate(**processor(random_rows(4)), output_logits=True, return_dict_in_generate=True)
    for step in output.logits:
        torch.testing.assert_close(step.exp().sum(-1), torch.ones(4))


def test_samples_follow_the_posterior():
    samples = selector.choose(torch.tensor([0.2, 0.8, 0.0]).log().clamp(min=-1e9).expand(4000, 3), 0.1, sample=True)
    assert math.isclose(samples[:, 0].mean(), 0.2, abs_tol=0.02)
    assert samples[:, 2].sum() == 0


@pytest.mark.parametrize("kind", ["paper", "options"])
def test_without_labels_the_reply_alone_trains_the_posterior(skt_parts, kind):
    model, processor = build(skt_parts, kind, kl_weight=0.0)
    rows = [{"turns": [{**turn, "labels": []} for turn in row["turns"]]} for row in random_rows(4)]
    model.train()(**processor(rows)).loss.backward()
    assert model.selector.posterior.weight.grad.abs().sum() > 0
    assert model.selector.prior.weight.grad.abs().sum() == 0
