"""transformers' own Trainer, with nothing of ours but the model and the processor."""

import pytest
from datasets import Dataset
from tiny_gnr import QUESTION, READERS, STORY, make_pipeline, make_rows
from transformers import Trainer, TrainingArguments

import hf_kgd


def make_trainer(pipe, rows, folder, collator=None, **settings):
    settings = {"max_steps": 12, "learning_rate": 2e-2, **settings}
    args = TrainingArguments(
        folder, use_cpu=True, disable_tqdm=True, report_to="none", per_device_eval_batch_size=2, **settings
    )
    return Trainer(pipe.model, args, collator or pipe.processor, rows, processing_class=pipe.processor)


def exact_match(found):
    return {"exact_match": (found.predictions[0][:, 0] == found.label_ids).all(1).mean()}


@pytest.mark.parametrize("reader", READERS)
def test_it_trains_evaluates_predicts_and_saves(reader, gnr_parts, tmp_path):
    pipe = make_pipeline(reader, gnr_parts)
    trainer = make_trainer(pipe, Dataset.from_list(make_rows(96)), tmp_path, hf_kgd.GNRCollator(pipe.processor))
    trainer.compute_metrics = exact_match
    one_word = {"question": "Where?", "context": "Oslo", "answers": {"text": ["Oslo"], "answer_start": [0]}}
    rows = [*make_rows(4, seed=1), one_word]  # The last batch's beam is narrower.
    before = trainer.evaluate(rows)
    trainer.train()
    after = trainer.evaluate(rows)
    assert after["eval_loss"] < before["eval_loss"] - 0.5

    asked = [{"question": row["question"], "context": row["context"]} for row in rows]
    spans = trainer.predict(asked).predictions[0][:, 0]
    assert spans.tolist() == pipe.model(**pipe.processor(asked)).spans[:, 0].tolist()
    assert after["eval_exact_match"] == (spans == pipe.processor(rows)["labels"].numpy()).all(1).mean()

    trainer.save_model(tmp_path / "model")
    assert hf_kgd.load(tmp_path / "model", device="cpu")(QUESTION, STORY) == pytest.approx(pipe(QUESTION, STORY))


def test_it_trains_on_a_stream(tmp_path):
    stream = Dataset.from_list(make_rows(16)).to_iterable_dataset()
    assert make_trainer(make_pipeline("bilstm", None), stream, tmp_path, max_steps=2).train().training_loss > 0
