import pytest
import torch
from datasets import Dataset
from tiny_gnr import make_pipeline, make_preset_like, make_rows

from hf_kgd import GNRTrainer, GNRTrainingArguments, InputError, load
from hf_kgd.training.common.lora import with_lora
from hf_kgd.training.gnr.first_stage import fit_lexical_scorer, fit_soft_matcher


def make_trainer(pipe, rows, folder, **settings):
    settings = {"learning_rate": 2e-2, "per_device_train_batch_size": 8, "save_strategy": "no", **settings}
    args = GNRTrainingArguments(folder, use_cpu=True, disable_tqdm=True, report_to="none", **settings)
    return GNRTrainer(pipe.model, args, train_dataset=rows, processing_class=pipe.processor)


def moved_weights(trainer):
    before = {name: value.clone() for name, value in trainer.model.state_dict().items()}
    trainer.train()
    return {name for name, value in trainer.model.state_dict().items() if not torch.equal(value, before[name])}


@pytest.mark.parametrize(("reader", "normalization"), [("bilstm", "local"), ("transformer", "global")])
def test_each_reader_learns_a_tiny_task(reader, normalization, gnr_parts, tmp_path):
    pipe = make_pipeline(reader, gnr_parts, normalization=normalization, beam_size=4)
    trainer = make_trainer(pipe, Dataset.from_list(make_rows(200)), tmp_path, max_steps=90)
    unseen = make_rows(30, seed=1)
    assert trainer.evaluate(unseen)["eval_exact_match"] < 30
    trainer.train()
    assert trainer.evaluate(unseen)["eval_exact_match"] >= 90


def test_the_bilstm_trains_every_weight_but_its_word_vectors(tmp_path):
    pipe = make_pipeline("bilstm", None)
    moved = moved_weights(make_trainer(pipe, make_rows(16, unanswerable=0.3), tmp_path, max_steps=2))
    assert set(pipe.model.state_dict()) - moved == {"reader.word_embeddings.weight"}


def test_no_answer_is_learned_from_unanswerable_questions(gnr_parts, tmp_path):
    trainer = make_trainer(
        make_pipeline("bilstm", gnr_parts), make_rows(400, unanswerable=0.4), tmp_path, max_steps=120
    )
    trainer.train()
    metrics = trainer.evaluate(make_rows(40, seed=1, unanswerable=0.5))
    assert min(metrics["eval_f1_answerable"], metrics["eval_f1_unanswerable"]) >= 80


def test_evaluation_does_not_let_a_reader_abstain_that_never_learned_to(gnr_parts, tmp_path):
    pipe = make_pipeline("bilstm", gnr_parts)
    pipe.model.reader.no_answer_head[-1].bias.data.fill_(99)
    trainer, rows = make_trainer(pipe, make_rows(8), tmp_path), make_rows(9, unanswerable=0.5)
    assert all(found["answer"] for found in trainer.predict(rows).predictions)
    pipe.model.config.learn_no_answer = True
    assert not any(found["answer"] for found in trainer.predict(rows).predictions)


def test_frozen_encoders_leave_only_the_stage_weights_to_fit(gnr_parts, tmp_path):
    pipe = make_pipeline("transformer", gnr_parts)
    trainer = make_trainer(pipe, make_rows(16), tmp_path, max_steps=2, freeze_encoders=True, scorer_learning_rate=0)
    stages = ("lexical", "reranker", "start", "end", "length")
    assert moved_weights(trainer) == {f"reader.stage_weights.{name}" for name in stages}


def test_weight_noise_changes_the_loss_and_is_taken_off_again(gnr_parts, tmp_path):
    losses = []
    for noise in 0.0, 0.5:
        pipe = make_pipeline("bilstm", gnr_parts)
        trainer = make_trainer(pipe, make_rows(8), tmp_path, max_steps=1, learning_rate=0.0, weight_noise=noise)
        assert not moved_weights(trainer)
        losses.append(trainer.state.log_history[-1]["train_loss"])
    assert losses[0] != pytest.approx(losses[1])


def test_the_lexical_scorer_learns_what_bm25_cannot_see(gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts)
    context = "Ada moved house. It was in 1990. Boris stayed."
    rows = [
        {"question": "When had Ada moved?", "context": context, "answers": {"text": ["1990"], "answer_start": [27]}}
    ]
    features = pipe.processor.prepare(context).lexical_index.match(rows[0]["question"]).features
    scorer = pipe.model.reader.lexical_scorer
    assert scorer([features]).argmax() == 0
    fit_lexical_scorer(scorer, pipe.processor, rows * 400, seed=0)
    assert scorer([features]).argmax() == 1


def test_a_question_too_long_for_the_model_is_named_before_training(gnr_parts, tmp_path):
    rows = make_rows(3)
    rows[2]["question"] *= 50
    with pytest.raises(InputError, match=r"row 3, id q2: The question has \d+ tokens"):
        make_trainer(make_pipeline("transformer", gnr_parts), rows, tmp_path)


def test_the_soft_matcher_learns_to_find_a_sentence_that_shares_no_word(gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts, soft_matching=True)
    matcher, scorer = pipe.model.reader.soft_matcher, pipe.model.reader.lexical_scorer
    text = "It is Ada. It is Boris. It is Chen. It is Dara."
    context, synonyms = pipe.processor.prepare(text), {"Oslo": "Ada", "Lima": "Boris", "Rome": "Chen", "Cape": "Dara"}
    for pair in synonyms.items():
        asked, written = context.whole_word_tokens(pair)
        matcher.word_vectors.weight[asked] = matcher.word_vectors.weight[written]
    rows = [{"question": word, "context": text, "answers": {"text": [name]}} for word, name in synonyms.items()]
    fit_soft_matcher(matcher, scorer, pipe.processor, rows[:3] * 90, seed=0)
    match = context.lexical_index.match("Cape")
    assert matcher.rescore(context, match, scorer([match.features])[0]).argmax() == 3


def test_the_soft_matcher_is_tuned_beside_lora_and_keeps_its_vectors(gnr_parts, tmp_path):
    pipe, rows = make_preset_like(gnr_parts), make_rows(4)
    reader = pipe.model.reader
    before = {name: weight.clone() for name, weight in reader.soft_matcher.state_dict().items()}
    pipe.model = with_lora(pipe.model, [reader.encoder, reader.reranker], 2)
    trainer = make_trainer(pipe, rows, tmp_path, max_steps=2)
    trainer.train()
    trainer.save_model()
    saved = load(tmp_path, device="cpu")
    after = saved.model.reader.soft_matcher.state_dict()
    assert [name for name in before if before[name].equal(after[name])] == ["word_vectors.weight"]
    scores = [found["score"] for found in trainer.predict(rows).predictions]
    assert [found["score"] for found in saved(rows)] == pytest.approx(scores, abs=1e-4)
