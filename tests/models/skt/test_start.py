"""The topic and titles, and the settings with which the selector learns from few dialogues."""

import pytest
import torch
from tiny_skt import build, random_rows

from hf_kgd import SKTModel, SKTProcessor

TURN = {"user": "bee", "response": "cat", "knowledge": [{"title": "dog", "text": "eel"}, "fox"], "labels": [0]}
ROW = {"topic": "ant", "turns": [TURN, TURN]}


def read(tokenizer, batch, name, ids="input_ids"):
    return tokenizer.batch_decode(batch[ids][batch[name].flatten()], skip_special_tokens=True)


@pytest.mark.parametrize("rows", [ROW, {key: [value] for key, value in ROW.items()}], ids=["row", "columns"])
def test_the_topic_opens_the_first_line_and_a_title_its_sentence(rows, skt_parts, tmp_path):
    SKTProcessor.from_parts(skt_parts["encoder"], titles=True).save_pretrained(tmp_path)
    processor = SKTProcessor.from_pretrained(tmp_path)
    batch = processor(rows)
    assert read(processor.tokenizer, batch, "user_index") == ["ant bee", "bee"]
    assert read(processor.tokenizer, batch, "knowledge_index")[1:3] == ["dog eel", "fox"]


def test_a_generator_s_prompt_has_no_title_and_without_titles_nor_has_the_encoder(skt_parts):
    processor = SKTProcessor.from_parts(skt_parts["encoder"], skt_parts["generator"], titles=True)
    assert read(processor.generator_tokenizer, processor(ROW), "knowledge_index", "prompt_ids")[1] == "eel"
    processor.titles = False
    assert read(processor.tokenizer, processor(ROW), "knowledge_index")[1] == "eel"
    assert read(processor.tokenizer, processor(ROW), "user_index") == ["bee", "bee"]


@pytest.mark.parametrize("selector", ["sequential", "postks"])
@pytest.mark.parametrize("center", [False, True])
def test_the_first_scores_are_cosines(selector, center, skt_parts):
    model, processor = build(skt_parts, selector=selector, normalize_vectors=True, center_vectors=center)
    batch = processor({"turns": random_rows(1)[0]["turns"][:1]})
    vectors = model.encode(
        [
            tuple(ids[mask.bool()].tolist())
            for ids, mask in zip(batch["input_ids"], batch["attention_mask"], strict=True)
        ]
    )
    user, reply, pool = (vectors[batch[f"{name}_index"][0, 0]] for name in ("user", "response", "knowledge"))
    mean, output = pool.mean(0) * center, model(**batch)
    torch.testing.assert_close(output.prior_logits[0, 0], 0.3 * torch.cosine_similarity(pool - mean, user - mean))
    with_reply = torch.cosine_similarity(pool - mean, reply - mean)
    torch.testing.assert_close(output.posterior_logits[0, 0], with_reply, rtol=0, atol=0.12)


def test_a_new_model_starts_so_unless_its_vectors_keep_their_length(skt_parts):
    def start(**settings):
        config = SKTModel.from_parts(skt_parts["encoder"], decoder_layers=1, **settings).config
        return config.normalize_vectors, config.center_vectors, config.dot_product_weight, config.kl_moves_posterior

    assert start() == (True, False, 20, False)
    assert start(encoder_type="gru") == (True, True, 20, False)
    assert start(normalize_vectors=False) == (False, False, 1, True)
    assert SKTProcessor.from_parts(skt_parts["encoder"]).titles


@pytest.mark.parametrize("moves", [False, True])
def test_the_kl_term_can_train_the_prior_alone(moves, skt_parts):
    model, processor = build(skt_parts, selector="postks", knowledge_loss_weight=0.0, kl_moves_posterior=moves)
    model(**processor(random_rows(2), with_labels=False)).loss.backward()
    assert model.selector.prior.weight.grad.any() and model.selector.posterior.weight.grad.any() == moves
