import math
import random
from dataclasses import replace

import datasets
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_skt import WORDS, build, random_rows

from hf_kgd import InputError, SKTTrainer, SKTTrainingArguments
from hf_kgd.models.skt.dialogue_rows import Candidate, Turn, parse_dialogue
from hf_kgd.training.skt.collator import thin_pool
from hf_kgd.training.skt.evaluation import predict, score
from hf_kgd.training.skt.faithful_replies import faithful_turns


def trainer_for(parts, folder, rows, kind="paper", **arguments):
    model, processor = build(parts, kind)
    args = SKTTrainingArguments(folder, use_cpu=True, save_strategy="no", disable_tqdm=True, **arguments)
    return SKTTrainer(model, args, train_dataset=rows, processing_class=processor)


@pytest.mark.parametrize(
    ("kind", "objective", "trained"),
    [
        ("paper", "elbo", {"encoder", "selector", "decoder"}),
        ("options", "elbo", {"selector", "decoder"}),
        ("options", "selection", {"selector"}),
        ("options", "generation", {"decoder"}),
    ],
)
def test_every_trainable_parameter_moves_and_no_other(skt_parts, tmp_path, kind, objective, trained):
    rows = datasets.Dataset.from_list(random_rows(8))
    arguments = {"objective": objective, "max_steps": 2, "learning_rate": 1e-2, "train_pool_size": 4, "max_turns": 3}
    trainer = trainer_for(skt_parts, tmp_path, rows, kind, **arguments)
    before = {name: weight.clone() for name, weight in trainer.model.named_parameters()}
    trainer.train()
    moved = {name for name, weight in trainer.model.named_parameters() if not torch.equal(weight, before[name])}
    assert moved == {name for name, weight in trainer.model.named_parameters() if weight.requires_grad}
    assert {name.split(".")[0] for name in moved} == trained


def successor_rows(count, seed):
    """The second choice is the word after the first. The user's line and the pool are the same whichever that was."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        first, turns = rng.randrange(4), []
        for gold in (WORDS[first], WORDS[(first + 1) % 4]):
            pool = rng.sample(WORDS[:4], 4)
            turns.append({"user": "runs", "response": gold, "knowledge": pool, "labels": [pool.index(gold)]})
        rows.append({"turns": turns})
    return rows


def test_a_tiny_model_learns_a_task_that_needs_the_history(skt_parts, tmp_path):
    arguments = {"max_steps": 120, "learning_rate": 1e-2, "per_device_train_batch_size": 16}
    trainer = trainer_for(skt_parts, tmp_path, successor_rows(128, 0), **arguments)
    trainer.train()
    metrics = trainer.evaluate(successor_rows(40, 1))
    assert metrics["eval_accuracy_turn_2"] == 100
    assert metrics["eval_accuracy_turn_1"] < 50
    assert metrics["eval_unigram_f1"] == metrics["eval_accuracy"]
    assert {"eval_loss", "eval_perplexity", "eval_bigram_f1"} <= metrics.keys()


def test_the_gate_learns_each_kind_of_talk_and_selects_without_being_told_it(skt_parts, tmp_path):
    def talk(kind, seed):
        """Kind 0 remarks and gets the first sentence. Kind 1 asks and gets the last."""
        rng = random.Random(seed)
        pools = [tuple(Candidate("", word) for word in rng.sample(WORDS, 3)) for _ in range(32)]
        return [(Turn("runs" + "?" * kind, pool, "runs", (2 * kind,), kind=kind),) for pool in pools]

    arguments = {"objective": "selection", "max_steps": 80, "learning_rate": 2e-2}
    trainer = trainer_for(skt_parts, tmp_path, talk(0, 0) + talk(1, 1), "options", **arguments)
    trainer.train()
    for kind in 0, 1:
        unnamed = [(replace(turn, kind=None),) for (turn,) in talk(kind, 2)]
        assert trainer.evaluate(unnamed)["eval_accuracy"] == 100
        gate = trainer.model.selector.relations.gate(trainer.processing_class(unnamed))
        assert (gate.softmax(-1)[..., kind] > 0.9).all()


def test_evaluation_repeats_exactly_and_names_its_sets(skt_parts, tmp_path):
    trainer = trainer_for(skt_parts, tmp_path, None)
    trainer.model.train()
    metrics = trainer.evaluate({"a": random_rows(4), "b": datasets.Dataset.from_list(random_rows(4))})
    for name in ("loss", "accuracy", "accuracy_turn_2", "perplexity", "unigram_f1"):
        assert metrics[f"eval_a_{name}"] == metrics[f"eval_b_{name}"]


def test_perplexity_takes_the_likeliest_reference(skt_parts):
    model, processor = build(skt_parts)
    turn = Turn("ant", (), "bee cat", (-1,))

    def perplexity(turn):
        return score(predict(model, processor, [(turn,)], generate=False))["perplexity"]

    assert perplexity(turn) == pytest.approx(math.exp(model(**processor([(turn,)])).reply_nll.item() / 3))
    lowest = min(perplexity(turn), perplexity(replace(turn, response="ant")))
    assert perplexity(replace(turn, references=("ant",))) == pytest.approx(lowest)


def test_long_dialogues_are_split_and_no_turn_is_lost(skt_parts, tmp_path):
    rows = random_rows(3)
    parts = trainer_for(skt_parts, tmp_path, rows, max_turns=2).train_dataset
    assert max(map(len, parts)) == 2
    assert [turn for part in parts for turn in part] == [turn for row in rows for turn in parse_dialogue(row)]


def test_a_bad_row_is_refused_before_training(skt_parts, tmp_path):
    rows = random_rows(2)
    rows[1]["turns"][0]["labels"] = [40]
    with pytest.raises(InputError, match="train_dataset, row 2: turn 1: label 40 is outside its pool"):
        trainer_for(skt_parts, tmp_path, rows)


@given(st.sets(st.integers(-1, 9), max_size=3), st.integers(3, 12))
def test_a_thinned_pool_keeps_its_golds_and_its_order(labels, size):
    turn = Turn("", tuple(Candidate("", str(i)) for i in range(10)), "", tuple(labels))
    thin = thin_pool(turn, size)
    assert len(thin.knowledge) == min(size, 10)
    assert list(thin.knowledge) == sorted(thin.knowledge)
    assert {-1 if label < 0 else int(thin.knowledge[label].text) for label in thin.labels} == labels


@pytest.mark.parametrize(
    ("reply", "learnt"),
    [
        ("I know that Puffins nest on steep cliffs.", ["I know that Puffins nest on steep cliffs."]),
        ("Yes , puffins nest on cliffs", ["Puffins nest on steep cliffs."]),
        ("Puffins never nest on steep cliffs.", ["Puffins nest on steep cliffs."]),
        ("Birds are lovely creatures.", []),
    ],
)
def test_only_faithful_replies_teach_the_generator(reply, learnt):
    pool = (Candidate("", "Seals swim."), Candidate("", "Puffins nest on steep cliffs."))
    turns = list(faithful_turns([(Turn("Do they?", pool, reply, (0, 1)),)], 0.5))
    assert [(turn.response, turn.knowledge) for turn in turns] == [(text, pool[1:]) for text in learnt]


def test_a_later_trainer_thaws_what_an_earlier_one_froze(skt_parts, tmp_path):
    first = trainer_for(skt_parts, tmp_path, random_rows(2), "options", objective="selection")
    args = SKTTrainingArguments(tmp_path, use_cpu=True, objective="generation")
    SKTTrainer(first.model, args, train_dataset=random_rows(2), processing_class=first.processing_class)
    assert {name.split(".")[0] for name, weight in first.model.named_parameters() if weight.requires_grad} == {
        "decoder"
    }


def test_training_keeps_the_generators_special_tokens(skt_parts, tmp_path):
    trainer = trainer_for(skt_parts, tmp_path, random_rows(2), "options", max_steps=1)
    trainer.processing_class.tokenizer.eos_token = "[SEP]"
    trainer.train()
    assert trainer.model.generation_config.eos_token_id == 1
