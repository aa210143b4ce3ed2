import copy
import random

import pytest
import torch
from tiny_skt import BERT, KINDS, VOCABULARY, WORDS, build, random_rows
from transformers import AutoConfig, AutoModel, BertTokenizer

from hf_kgd import SKTModel, SKTProcessor
from hf_kgd.models.skt.dialogue_rows import parse_dialogue
from hf_kgd.models.skt.relations import history_features
from hf_kgd.training.skt.evaluation import predict, score


@torch.no_grad()
def prior(model, processor, rows, **options):
    return model(**processor(rows), **options).prior_logits


@pytest.mark.parametrize("kind", KINDS)
def test_a_selection_sees_neither_its_reply_nor_any_label(skt_parts, kind):
    model, processor = build(skt_parts, kind)
    row = random_rows(3)[2]
    changed = copy.deepcopy(row)
    changed["turns"][-1]["response"] = row["turns"][-1]["knowledge"][1]["text"]
    for turn in changed["turns"]:
        turn["labels"] = [2]
    torch.testing.assert_close(prior(model, processor, row), prior(model, processor, changed))
    changed["turns"][0]["response"] = "owl owl owl"
    assert not torch.allclose(prior(model, processor, row)[0, 1], prior(model, processor, changed)[0, 1])


@pytest.mark.parametrize("kind", KINDS)
def test_gold_history_reads_only_the_earlier_labels(skt_parts, kind):
    model, processor = build(skt_parts, kind)

    def last_logits(first, second):
        turns = [
            {**turn, "labels": [label]} for turn, label in zip(random_rows(1)[0]["turns"], (first, second), strict=True)
        ]
        return prior(model, processor, {"turns": turns}, gold_history=True)[0, 1]

    assert torch.equal(last_logits(0, 0), last_logits(0, 1))
    assert not torch.allclose(last_logits(0, 0), last_logits(1, 0))


def test_shuffling_a_pool_only_permutes_the_scores(skt_parts):
    model, processor = build(skt_parts)
    row, rng = random_rows(3)[2], random.Random(0)
    orders = [rng.sample(range(len(turn["knowledge"])), len(turn["knowledge"])) for turn in row["turns"]]
    turns = [
        {**t, "knowledge": [t["knowledge"][i] for i in order]} for t, order in zip(row["turns"], orders, strict=True)
    ]
    before, after = prior(model, processor, row)[0], prior(model, processor, {"turns": turns})[0]
    for t, order in enumerate(orders):
        torch.testing.assert_close(after[t, : len(order) + 1], before[t, [0, *(i + 1 for i in order)]])


def test_a_constant_scorer_gets_chance(skt_parts):
    model, processor = build(skt_parts)
    torch.nn.init.zeros_(model.selector.prior.weight)
    rows = [
        {"turns": [{"user": "ant", "response": "bee", "knowledge": WORDS[:4], "labels": [gold]}]}
        for gold in range(-1, 4)
    ]
    predictions = predict(model, processor, list(map(parse_dialogue, rows)), perplexity=False, generate=False)
    assert score(predictions)["accuracy"] == pytest.approx(100 / 5)


@pytest.mark.parametrize("kind", [*KINDS, "chat"])
def test_padding_and_batch_neighbours_change_nothing(skt_parts, kind):
    rows = random_rows(6)
    model, processor = build(skt_parts, kind)
    together, replies = model(**processor(rows)), processor.decode_replies(model.generate(**processor(rows)))
    losses = []
    for b, row in enumerate(rows):
        model, _ = build(skt_parts, kind)  # A new one, which remembers no text.
        alone = model(**processor(row))
        turns, pool = alone.prior_logits.shape[1:]
        for name in ("prior_logits", "posterior_logits"):
            torch.testing.assert_close(together[name][b, :turns, :pool], alone[name][0], rtol=1e-4, atol=1e-4)
        torch.testing.assert_close(together.reply_nll[b, :turns], alone.reply_nll[0], rtol=1e-4, atol=1e-4)
        assert processor.decode_replies(model.generate(**processor(row))) == [replies[b]]
        losses.append(alone.loss)
    torch.testing.assert_close(together.loss, torch.stack(losses).mean())


def test_each_distinct_text_is_encoded_once_until_the_weights_change(skt_parts):
    model, processor = build(skt_parts)
    encoded, batch = [], processor(random_rows(4), with_labels=False)
    model.encoder.register_forward_hook(lambda module, args, output: encoded.extend(output.last_hidden_state))
    first = model.select(**batch)
    model.select(**batch)
    assert (
        len(encoded)
        == len(batch["input_ids"].unique(dim=0))
        < batch["knowledge_mask"].sum() + 2 * batch["turn_mask"].sum()
    )
    model.load_state_dict(
        {name: weight * 1.5 if "encoder." in name else weight for name, weight in model.state_dict().items()}
    )
    assert not torch.allclose(model.select(**batch), first)


def test_the_reranker_scores_pairs_as_its_own_tokenizer_would_build_them(skt_parts):
    model, processor = build(skt_parts, "options")
    pool = ["red fox runs", "owl"]
    model.select(**processor({"turns": [{"user": "old cat", "knowledge": pool}]}))
    expected = model.reranker(**processor.tokenizer(["old cat"] * 2, pool, padding=True, return_tensors="pt")).logits
    torch.testing.assert_close(torch.stack(list(model.reranking.cache.outputs.values())), expected[:, 0])


def test_history_features_find_the_last_sentence_by_its_text():
    texts, passages = torch.tensor([[0, 7, 8, 9, 5]]), torch.tensor([[0, 1, 1, 1, 2]])
    features = history_features(texts, passages, torch.ones(1, 5, 2), torch.tensor([[5, 0, 8]]), torch.ones(1, 2))[0]
    used, _, is_last, _, beside_last, _, one_back, one_on, two_on = features.T[:9].tolist()
    assert (used, is_last, beside_last) == ([0, 0, 1, 0, 1], [0, 0, 1, 0, 0], [0, 1, 1, 1, 0])
    assert (one_back, one_on, two_on) == ([0, 1, 0, 0, 0], [0, 0, 0, 1, 0], [0] * 5)


@pytest.mark.parametrize(
    ("model_type", "sizes"),
    [
        ("distilbert", {"vocab_size": len(VOCABULARY), "dim": 16, "n_layers": 1, "n_heads": 2, "hidden_dim": 32}),
        ("electra", {**BERT, "embedding_size": 8}),
        ("albert", {**BERT, "embedding_size": 8}),
        ("roberta", {**BERT, "pad_token_id": 0}),
        ("squeezebert", {**BERT, "embedding_size": 16}),
    ],
)
def test_any_bert_like_encoder_trains_saves_and_replies(tmp_path, model_type, sizes):
    for part in (AutoModel.from_config(AutoConfig.for_model(model_type, **sizes)), BertTokenizer(vocab=VOCABULARY)):
        part.save_pretrained(tmp_path / "encoder")
    model = SKTModel.from_parts(str(tmp_path / "encoder"), decoder_layers=1)
    batch = SKTProcessor.from_parts(str(tmp_path / "encoder"))(random_rows(2))
    model.train()(**batch).loss.backward()
    assert [name for name, weight in model.named_parameters() if weight.requires_grad and weight.grad is None] == []
    assert model.get_input_embeddings().weight.grad.any()
    model.eval().save_pretrained(tmp_path / "skt")
    loaded = AutoModel.from_pretrained(tmp_path / "skt")
    assert torch.equal(loaded.generate(**batch, max_new_tokens=4), model.generate(**batch, max_new_tokens=4))


def test_the_penalty_lowers_only_no_knowledge(skt_parts):
    rows = random_rows(2)
    plain, penalized = (prior(*build(skt_parts, "options", no_knowledge_penalty=size), rows) for size in (0.0, 2.0))
    torch.testing.assert_close(penalized[..., 0], plain[..., 0] - 2)
    torch.testing.assert_close(penalized[..., 1:], plain[..., 1:])
