"""What `transformers.Trainer` promises, our three trainers keep."""

import copy
import json
from collections import Counter

import datasets
import pytest
import tiny_skt
import torch
from safetensors import SafetensorError
from tiny_runs import ROWS, train
from transformers import Seq2SeqTrainingArguments, Trainer, TrainerCallback, TrainingArguments

import hf_kgd
from hf_kgd.training.common import uploads
from hf_kgd.training.common.trainer import BaseTrainer

EACH_STEP = {"eval_strategy": "steps", "eval_steps": 1, "save_strategy": "steps", "save_steps": 1, "logging_steps": 1}
OWN_METRIC = {"SKT": "accuracy", "GNR": "f1", "DeepType": "accuracy"}
each_model = pytest.mark.parametrize("name", ROWS)


@pytest.fixture
def stock(make_parts, tmp_path):
    """A trainer with stock `TrainingArguments`. `make_collator` takes the processor."""

    def make(name, settings=None, make_collator=None, trainer_class=None, **options):
        model, processor = make_parts(name)
        defaults = {"max_steps": 2, "per_device_train_batch_size": 2, "per_device_eval_batch_size": 2}
        args = TrainingArguments(str(tmp_path), **defaults | {"save_strategy": "no"} | (settings or {}))
        collator, rows = make_collator and make_collator(processor), options.pop("rows", None) or ROWS[name](4)
        trainer_class = trainer_class or getattr(hf_kgd, f"{name}Trainer")
        return trainer_class(model, args, collator, rows, rows, processor, **options)

    return make


def test_there_is_one_base_class():
    for name in ROWS:
        assert getattr(hf_kgd, f"{name}Trainer").__mro__[1:] == (BaseTrainer, Trainer, object)


@each_model
def test_compute_metrics_adds_to_ours_and_can_pick_the_best_model(name, stock):
    seen = []

    def compute_metrics(prediction):
        seen.append(prediction)
        return {"earliness": torch.tensor(-len(seen))}

    best = {"metric_for_best_model": "earliness", "load_best_model_at_end": True, "include_for_metrics": ["inputs"]}
    trainer = stock(name, EACH_STEP | best, compute_metrics=compute_metrics)
    trainer.train()
    assert trainer.state.best_global_step == 1
    output = trainer.predict(trainer.eval_dataset)
    assert {"test_loss", f"test_{OWN_METRIC[name]}"} < output.metrics.keys()
    assert json.loads(json.dumps(output.metrics))["test_earliness"] == -3
    assert (seen[-1].predictions, seen[-1].label_ids) == (output.predictions, output.label_ids)
    assert len(output.predictions) == len(output.label_ids) >= 4 and seen[-1].inputs == trainer.eval_dataset


def test_each_prediction_stands_beside_its_own_reference(stock):
    agrees = {
        "SKT": lambda found, gold: found["knowledge_index"] in gold["labels"] if gold["labels"] else None,
        "DeepType": lambda found, gold: found["entity"] == gold,
    }
    for name, agree in agrees.items():
        output = stock(name).predict(ROWS[name](12))
        right = [hit for hit in map(agree, output.predictions, output.label_ids) if hit is not None]
        assert 0 < sum(right) < len(right)
        assert output.metrics["test_accuracy"] == pytest.approx(100 * sum(right) / len(right))


@each_model
def test_stock_arguments_train_as_our_own_do(name, stock, make_trainer):
    own = make_trainer(name, ROWS[name](4), max_steps=2, per_device_train_batch_size=2, learning_rate=0.01)
    own.train()
    (converted := stock(name, {"learning_rate": 0.01})).train()
    torch.testing.assert_close(converted.model.state_dict(), own.model.state_dict(), rtol=0, atol=0)


def test_a_subclass_of_the_arguments_keeps_its_fields(make_parts, tmp_path):
    model, processor = make_parts("SKT")
    given = Seq2SeqTrainingArguments(str(tmp_path), generation_max_length=7, hub_token="secret")
    args = hf_kgd.SKTTrainer(model, given, processing_class=processor).args
    assert (args.generation_max_length, args.predict_with_generate, args.hub_token) == (7, False, "secret")
    with pytest.raises(TypeError, match="Pass SKTTrainingArguments or TrainingArguments"):
        hf_kgd.SKTTrainer(model, hf_kgd.GNRTrainingArguments(str(tmp_path)), processing_class=processor)


@each_model
def test_the_callers_collator_gets_the_callers_rows_in_training_and_evaluation(name, stock):
    numbers = []

    def make_collator(processor):
        return lambda rows: numbers.extend(row["number"] for row in rows) or processor(rows)

    rows = datasets.Dataset.from_list([{**row, "number": n} for n, row in enumerate(ROWS[name](4))])
    trainer = stock(name, {"learning_rate": 0.01}, make_collator, rows=rows)
    before = trainer.evaluate()["eval_loss"]
    assert numbers == [0, 1, 2, 3]
    trainer.train()
    assert sorted(numbers[4:]) == [0, 1, 2, 3]
    assert trainer.evaluate()["eval_loss"] != before


def test_a_setting_that_the_callers_collator_bypasses_is_named(make_parts, tmp_path, caplog):
    model, processor = make_parts("SKT")
    args = hf_kgd.SKTTrainingArguments(str(tmp_path), train_pool_size=2)
    hf_kgd.SKTTrainer(model, args, data_collator=processor, processing_class=processor)
    assert "no effect: train_pool_size" in caplog.text


@each_model
def test_every_callback_fires(name, stock):
    fired, events = Counter(), {event for event in vars(TrainerCallback) if event.startswith("on_")}
    listener = type("Listener", (TrainerCallback,), {e: lambda *_, e=e, **__: fired.update([e]) for e in events})
    settings = EACH_STEP | {"max_steps": 1, "gradient_accumulation_steps": 2}
    trainer = stock(name, settings, callbacks=[listener])
    trainer.train()
    trainer.predict(trainer.eval_dataset)
    assert events - fired.keys() == {"on_push_begin"}
    assert fired["on_prediction_step"] == 2 * len(trainer.get_eval_dataloader())


@each_model
def test_rows_without_labels_get_the_pipelines_results(name, stock):
    strip = {
        "SKT": tiny_skt.unanswered,
        "GNR": lambda row: {"question": row["question"], "context": row["context"]},
        "DeepType": lambda row: {**row, "mentions": [{"start": m["start"], "end": m["end"]} for m in row["mentions"]]},
    }
    trainer, rows = stock(name), [*map(strip[name], ROWS[name](3))]
    pipe = getattr(hf_kgd, f"{name}Pipeline")(model=trainer.model, processor=trainer.processing_class, device="cpu")
    output = trainer.predict(rows)
    assert output.predictions == pipe(rows, batch_size=2) and output.label_ids is None


@each_model
def test_stock_arguments_may_ask_for_workers(name, stock):
    workers = {"dataloader_num_workers": 1, "dataloader_persistent_workers": True, "dataloader_prefetch_factor": 2}
    assert stock(name, workers).train().training_loss == stock(name).train().training_loss


def test_chats_are_rows_without_labels(stock):
    chats = [{"messages": [{"role": "user", "content": "red fox"}], "documents": ["old owl"]}]
    assert [result.keys() for result in stock("SKT").predict(chats).predictions] == [
        {"response", "knowledge_index", "knowledge", "score"}
    ]


@each_model
@pytest.mark.parametrize("kind", ["torch", "numpy"])
def test_a_data_set_s_format_changes_nothing(name, kind, stock):
    rows = datasets.Dataset.from_list(ROWS[name](2))
    plain, formatted = stock(name, rows=rows), stock(name, rows=rows.with_format(kind))
    assert plain.train().training_loss == formatted.train().training_loss
    assert plain.predict(rows)[:2] == formatted.predict(formatted.eval_dataset)[:2]


@each_model
def test_full_evaluation_in_half_precision_casts_the_model(name, stock):
    expected, trainer = stock(name).evaluate()["eval_loss"], stock(name, {"bf16_full_eval": True, "use_cpu": True})
    assert trainer.evaluate()["eval_loss"] == pytest.approx(expected, rel=0.05)
    assert trainer.model.dtype == torch.bfloat16


@each_model
def test_the_validation_loss_is_a_subclass_s_own(name, stock):
    class Penalised(getattr(hf_kgd, f"{name}Trainer")):
        def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
            outputs = model(**inputs)
            return (outputs.loss + 1, outputs) if return_outputs else outputs.loss + 1

    settings = {"prediction_loss_only": True, "per_device_eval_batch_size": 3}
    own, usual = (stock(name, settings, trainer_class=kind).evaluate()["eval_loss"] for kind in (Penalised, None))
    assert own == pytest.approx(usual + 1)


@each_model
def test_a_model_that_returns_tuples_trains_and_a_tokenizer_is_no_processor(name, make_parts, make_trainer):
    model, processor = make_parts(name)
    model.config.return_dict = False
    assert make_trainer(name, ROWS[name](2), (model, processor), max_steps=1).train().training_loss > 0
    with pytest.raises(TypeError, match="processing_class=processor"):
        make_trainer(name, None, (model, processor.tokenizer))


def test_prediction_loss_only_skips_the_decoding(stock):
    metrics = stock("GNR", {"prediction_loss_only": True}, compute_metrics=lambda _: 1 / 0).evaluate()
    assert metrics["eval_loss"] > 0 and "eval_f1" not in metrics


def test_an_answer_that_is_no_span_is_scored_and_left_out_of_the_loss(stock):
    trainer, rows = stock("GNR"), ROWS["GNR"](2)
    metrics = trainer.evaluate([*rows, {**rows[0], "answers": {"text": ["never said"], "answer_start": [0]}}])
    assert (metrics["eval_loss"], metrics["eval_questions"]) == (trainer.evaluate(rows)["eval_loss"], 3)


def test_a_subclass_s_own_loss_keeps_equal_gradients_under_accumulation(stock):
    class OwnLoss(hf_kgd.DeepTypeTrainer):
        def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
            return 2 * model(**inputs).loss

    weights = []
    for size, batches in (3, 1), (2, 2):
        settings = {"per_device_train_batch_size": size, "gradient_accumulation_steps": batches, "optim": "sgd"}
        trainer = stock("DeepType", settings | {"learning_rate": 0.1}, trainer_class=OwnLoss, rows=ROWS["DeepType"](3))
        trainer.train()
        weights.append(trainer.model.state_dict())
    torch.testing.assert_close(*weights, rtol=0, atol=2e-6)


def test_a_subclass_s_loss_may_take_the_labels_out(stock):
    class OwnLoss(hf_kgd.GNRTrainer):
        def compute_loss(self, model, inputs, return_outputs=False, num_items_in_batch=None):
            del inputs["labels"]
            outputs = model(**inputs)
            loss = 3 + 0 * outputs.no_answer_logits.sum()
            return (loss, outputs) if return_outputs else loss

    trainer = stock("GNR", trainer_class=OwnLoss)
    assert trainer.train().training_loss == trainer.evaluate()["eval_loss"] == 3


def test_model_init_starts_each_run_anew_with_what_the_arguments_freeze(make_parts, tmp_path):
    model, processor = make_parts("GNR")
    args = hf_kgd.GNRTrainingArguments(str(tmp_path), max_steps=1, freeze_encoders=True, save_strategy="no")
    options = {"train_dataset": ROWS["GNR"](4), "processing_class": processor}
    trainer = hf_kgd.GNRTrainer(model_init=lambda: copy.deepcopy(model), args=args, **options)
    assert trainer.train().training_loss == trainer.train().training_loss
    moved = [key for key, weight in trainer.model.state_dict().items() if not weight.equal(model.state_dict()[key])]
    assert {key.split(".")[1] for key in moved} == {"lexical_scorer", "stage_weights"}


def test_only_the_main_process_needs_a_hub_token(tmp_path, monkeypatch):
    checked = []
    monkeypatch.setattr(uploads, "check_upload", lambda *_: checked.append(args.process_index))
    args = TrainingArguments(str(tmp_path), push_to_hub=True)
    for index in 0, 1:
        monkeypatch.setattr(TrainingArguments, "process_index", index)
        with uploads.checking_upload(args):
            pass
    assert checked == [0]


def test_a_full_disk_is_named_and_leaves_only_whole_checkpoints(stock, tmp_path, monkeypatch):
    trainer = stock("DeepType", {"save_strategy": "steps", "save_steps": 1})
    save = trainer.processing_class.save_pretrained

    def fill_the_disk(_, folder):
        if folder.endswith("checkpoint-2"):
            raise SafetensorError("Error while serializing: I/O error: No space left on device (os error 28)")
        save(folder)

    monkeypatch.setattr(type(trainer.processing_class), "save_pretrained", fill_the_disk)
    with pytest.raises((OSError, hf_kgd.InputError), match="space"):
        trainer.train()
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint-1"]


def test_a_recipe_s_device_is_used_or_refused(recipes, tmp_path):
    assert (train(recipes["gnr"], tmp_path, "--device cpu --use_cpu false --max_steps 1") / "config.json").exists()
    with pytest.raises(hf_kgd.InputError, match="not the name of a device"):
        train(recipes["gnr"], tmp_path, "--device gpu")
