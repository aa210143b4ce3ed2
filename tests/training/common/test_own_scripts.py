"""What people who know Trainer write in a script of their own."""

import logging

import datasets
import pytest
import tiny_skt
import torch
from tiny_runs import ROWS
from transformers import EarlyStoppingCallback, TrainerCallback

import hf_kgd

EACH_STEP = {"eval_strategy": "steps", "eval_steps": 1, "save_strategy": "steps", "save_steps": 1}


@pytest.mark.parametrize("name", ROWS)
def test_rows_grouped_by_length_are_predicted_in_their_own_order(name, make_trainer):
    rows = ROWS[name](5)
    grouped = make_trainer(name, rows, train_sampling_strategy="group_by_length", max_steps=1)
    assert grouped.predict(rows).predictions == make_trainer(name, None).predict(rows).predictions
    assert grouped.train().global_step == 1


def test_each_call_scores_its_own_rows_with_persistent_workers(make_trainer):
    trainer = make_trainer("DeepType", None, dataloader_num_workers=1, dataloader_persistent_workers=True)
    assert [trainer.evaluate(ROWS["DeepType"](count))["eval_mentions"] for count in (2, 5)] == [2, 5]


@pytest.mark.parametrize("name", ROWS)
def test_an_interrupted_run_on_a_shuffled_stream_resumes_exactly(name, make_trainer, tmp_path):
    class Interrupt(TrainerCallback):
        def on_step_end(self, args, state, control, **kwargs):
            if state.global_step == 3:  # in the stream's second pass
                raise KeyboardInterrupt

    file = str(tiny_skt.write_rows(tmp_path / "rows.jsonl", ROWS[name](6)))
    rows = datasets.load_dataset("json", data_files=file, split="train", streaming=True, cache_dir=tmp_path / "cache")

    def start(*callbacks):
        settings = {"max_steps": 4, "learning_rate": 0.01, "load_best_model_at_end": True, **EACH_STEP}
        settings |= {"predict_with_generate": False} if name == "SKT" else {}
        callbacks = [EarlyStoppingCallback(4), *callbacks]
        return make_trainer(name, rows.shuffle(seed=1), held_out=rows.take(2), callbacks=callbacks, **settings)

    with pytest.raises(KeyboardInterrupt):
        start(Interrupt()).train()
    (resumed := start()).train(resume_from_checkpoint=True)
    (whole := start()).train()
    assert resumed.state.best_global_step == whole.state.best_global_step > 2
    torch.testing.assert_close(resumed.model.state_dict(), whole.model.state_dict(), rtol=0, atol=0)


def test_a_stream_without_epochs_warns_that_none_is_saved(make_trainer, caplog):
    rows = datasets.Dataset.from_list(ROWS["GNR"](2)).to_iterable_dataset()
    make_trainer("GNR", rows, max_steps=2, save_strategy="epoch")
    assert "one long epoch" in caplog.text


def test_the_best_perplexity_is_the_lowest(make_trainer):
    rows = ROWS["SKT"](4)
    settings = {"metric_for_best_model": "perplexity", "load_best_model_at_end": True, "predict_with_generate": False}
    trainer = make_trainer("SKT", rows, held_out=rows, max_steps=2, learning_rate=0.01, **settings, **EACH_STEP)
    trainer.train()
    seen = [entry["eval_perplexity"] for entry in trainer.state.log_history if "eval_perplexity" in entry]
    assert trainer.state.best_metric == min(seen) < max(seen)


def test_the_validation_loss_is_of_the_lead_ins_where_those_are_learned(make_trainer):
    def loss(response, **settings):
        turn = {"user": "ant", "response": response, "knowledge": ["The bee cat."], "labels": [0]}
        trainer = make_trainer("SKT", None, objective="generation", predict_with_generate=False, **settings)
        return trainer.evaluate([{"turns": [turn]}])["eval_loss"]

    rewritten = loss("I love my bee", lead_ins=True, min_reply_overlap=0.7)
    assert rewritten == loss("I have read that the bee cat.") != loss("I love my bee")


def test_a_subclass_s_own_metric_can_pick_the_best_model(make_parts, tmp_path):
    class OwnMetric(hf_kgd.DeepTypeTrainer):
        def evaluate(self, *args, **kwargs):
            return super().evaluate(*args, **kwargs) | {"eval_earliness": -self.state.global_step}

    (model, processor), rows = make_parts("DeepType"), ROWS["DeepType"](2)
    args = hf_kgd.DeepTypeTrainingArguments(str(tmp_path), max_steps=2, metric_for_best_model="earliness", **EACH_STEP)
    trainer = OwnMetric(model, args, train_dataset=rows, eval_dataset=rows, processing_class=processor)
    trainer.train()
    assert trainer.state.best_global_step == 1


def test_early_stopping_follows_the_first_of_several_sets_without_a_complaint(make_trainer, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    rows = ROWS["DeepType"](2)
    settings = {"early_stopping_patience": 1, "learning_rate": 0.0, "num_train_epochs": 5}
    assert make_trainer("DeepType", rows, held_out={"a": rows, "b": rows}, **settings).train().global_step == 2
    assert "disabled" not in caplog.text
