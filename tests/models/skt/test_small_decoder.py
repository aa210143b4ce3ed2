"""What makes the paper's model cheap to train: a narrow decoder that copies phrases, and frozen parts."""

import pytest
import torch
from tiny_skt import build, random_rows

from hf_kgd import SKTModel
from hf_kgd.models.skt import shared_states
from hf_kgd.models.skt.shared_states import SharedStates


@pytest.mark.parametrize("width", [None, 8])
def test_a_state_carries_the_token_before_it_and_the_checkpoint_keeps_that(width, skt_parts, tmp_path):
    model, processor = build(skt_parts, decoder_size=width, copy_phrases=True)
    decoder, embed = model.decoder, model.get_input_embeddings()
    states, ids = torch.randn(1, 3, embed.embedding_dim), torch.tensor([[7, 8, 9]])
    added = decoder.read(states, ids, embed) - decoder.narrow(states)
    torch.testing.assert_close(added[:, 1:], decoder.config.d_model**0.5 * decoder.widen(embed(ids[:, :2])))
    assert added.shape[-1] == (width or embed.embedding_dim)
    model.save_pretrained(tmp_path)
    batch = processor(random_rows(2))
    torch.testing.assert_close(SKTModel.from_pretrained(tmp_path)(**batch).loss, model(**batch).loss)


def test_contractions_are_joined_and_quotes_are_not(skt_parts):
    _, processor = build(skt_parts)
    words = ["i", "'", "m", "sure", "it", "'", "s", "'", "so", "'"]
    processor.tokenizer.add_tokens(words)
    ids = torch.tensor([processor.tokenizer.convert_tokens_to_ids(words)])
    assert processor.decode_replies(ids) == ["i'm sure it's ' so '"]


@pytest.mark.parametrize("encoder_type", ["pretrained", "transformer", "gru"])
def test_an_encoder_can_train_without_its_word_vectors(encoder_type, skt_parts):
    model, processor = build(skt_parts, encoder_type=encoder_type, freeze_word_vectors=True)
    model.train()(**processor(random_rows(2))).loss.backward()
    assert model.get_input_embeddings().weight.grad is None
    assert any(weight.grad is not None for weight in model.encoder.parameters())


@pytest.mark.parametrize("room", [0, 2**20])
def test_models_share_states_only_if_their_encoders_are_equal(room, skt_parts, monkeypatch):
    monkeypatch.setattr(shared_states, "_MAX_BYTES", room)
    (first, processor), (second, _), (changed, _) = (build(skt_parts, freeze_encoder=True) for _ in range(3))
    changed.get_input_embeddings().weight.data *= -3
    batch, encoded = processor(random_rows(2)), []
    alone = [model(**batch).loss for model in (first, second, changed)]
    for model in (first, second, changed):
        model.sentence_encoder.cache.clear()
        model.encoder.register_forward_hook(lambda encoder, *_: encoded.append(encoder))
    with SharedStates().in_use():
        torch.testing.assert_close([model(**batch).loss for model in (first, second, changed)], alone)
    assert changed.encoder in encoded
    assert (second.encoder in encoded) == (not room)
