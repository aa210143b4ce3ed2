"""What is DeepType's own in behaving like any model of transformers. The rest is in the common suite."""

import datasets
import pytest
import torch
from tiny_deeptype import CLASSIFIERS, FILLER, make_parts, make_row, make_rows
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import BatchFeature, Trainer, TrainingArguments

from hf_kgd import DeepTypeCollator, DeepTypeModel
from hf_kgd.models.deeptype.targets import NO_LABEL

TARGETS = {"labels", "gold_candidates", "token_tags"}


@pytest.fixture(params=CLASSIFIERS)
def parts(request, tmp_path):
    return make_parts(request.param, tmp_path, ranking_loss_weight=1.0)


def crowded_row(*entities):
    mentions = [{"start": 5 * i, "end": 5 * i + 4, "entity": entity} for i, entity in enumerate(entities)]
    return {"text": "Puma " * len(entities) + FILLER, "mentions": mentions}


def make_trainer(model, collator, folder, **settings):
    settings = {"per_device_eval_batch_size": 2, "max_steps": 2, **settings}
    args = TrainingArguments(str(folder), use_cpu=True, save_strategy="no", disable_tqdm=True, **settings)
    return Trainer(model, args, data_collator=collator, train_dataset=make_rows(8))


def test_rows_in_any_form_give_one_batch(parts):
    processor, rows = parts[1], [*make_rows(2), crowded_row("Puma (Car)", None)]
    data, expected = datasets.Dataset.from_list(rows), processor(rows)
    assert isinstance(expected, BatchFeature) and expected.keys() > TARGETS
    batches = [processor(data), processor(data[:]), DeepTypeCollator(processor)(rows)]
    data.map(lambda batch: batches.append(processor(batch)), batched=True, new_fingerprint="seen")
    torch.testing.assert_close([dict(batch) for batch in batches], [dict(expected)] * 4)


def test_golds_add_the_targets_and_change_no_other_input(parts):
    processor = parts[1]
    labelled = processor(crowded_row("Puma (Animal)", "Unknown", "Lynx (City)"))
    bare = processor(crowded_row(None, None, None))
    torch.testing.assert_close({name: labelled[name] for name in labelled.keys() - TARGETS}, dict(bare))
    assert labelled["labels"].tolist() == [[[1, 4], [NO_LABEL] * 2, [3, 5]]]
    assert labelled["gold_candidates"].tolist() == [1]  # The lynx is no candidate of "Puma".


@pytest.mark.parametrize("rows", [[crowded_row()], [crowded_row("Unknown")]])
def test_a_batch_without_a_typed_gold_does_not_stop_training(parts, rows):
    model, processor = parts
    model.train()(**DeepTypeCollator(processor, name_trust=0.7)(rows)).loss.backward()
    assert not model.type_head.weight.grad.any()


def test_an_untyped_candidate_adds_nothing_to_what_the_name_says(parts):
    row = crowded_row("Puma (Animal)")
    row["mentions"][0]["candidates"] = [{"entity": name, "count": 1} for name in ("Puma (Animal)", "Unknown")]
    [prior] = DeepTypeCollator(parts[1], name_trust=0.5)([row])["name_log_prior"].exp().tolist()
    assert prior == pytest.approx([0.125, 0.375, 0.125, 0.125, 0.5, 0.25])


def test_a_plain_trainer_predicts_every_mention_of_a_last_short_batch(parts, tmp_path):
    model, processor = parts
    rows = [*make_rows(2), crowded_row("Puma (Car)", "Unknown", "Puma (City)")]
    trainer = make_trainer(model, DeepTypeCollator(processor), tmp_path)
    trainer.compute_metrics = lambda found: {"typed": (found.label_ids[..., 0] != NO_LABEL).sum()}
    trainer.train()
    output, batch = trainer.predict(rows), processor(rows)
    assert output.metrics["test_typed"] == 4 and output.metrics["test_loss"] > 0
    torch.testing.assert_close(torch.tensor(output.predictions)[batch["mention_mask"]], model(**batch).logits)


def test_more_embeddings_change_no_prediction_even_after_saving(parts, tmp_path):
    model, processor = parts
    batch, size = processor(make_rows(4)), model.get_input_embeddings().num_embeddings + 7
    before = model(**batch).logits
    model.resize_token_embeddings(size)
    model.save_pretrained(tmp_path / "resized")
    for resized in model, DeepTypeModel.from_pretrained(tmp_path / "resized"):
        assert resized.get_input_embeddings().num_embeddings == size
        torch.testing.assert_close(resized(**batch).logits, before)


def test_the_states_and_attentions_of_a_long_text_cover_all_its_windows(tmp_path):
    model, processor = make_parts("encoder", tmp_path)
    batch = processor(crowded_row(*["Puma (Car)"] * 2000))
    outputs = model(**batch, output_hidden_states=True, output_attentions=True)
    windows, tokens = batch["input_ids"].shape
    assert [states.shape for states in outputs.hidden_states] == [(windows, tokens, 32)] * 2
    torch.testing.assert_close(outputs.attentions[0].sum(-1), torch.ones(windows, 2, tokens))
    assert model.encoder.config._attn_implementation == "sdpa"


def test_no_tensor_of_a_step_has_64_bit_floats_which_apples_gpus_lack(parts):
    model, processor = parts
    batch, dtypes = processor(make_rows(2)), set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            dtypes.update(leaf.dtype for leaf in tree_leaves([args, result]) if isinstance(leaf, torch.Tensor))
            return result

    with Watch():
        model(**batch).loss.backward()
    assert torch.float32 in dtypes and torch.float64 not in dtypes


def test_cudas_autocast_is_off_while_the_lstm_runs(tmp_path):
    class OnCuda(torch.Tensor):
        device = torch.device("cuda")
        __torch_function__ = torch._C._disabled_torch_function_impl

    model, processor = make_parts("bilstm", tmp_path)
    batch, seen = processor(make_row("Car", "Puma")), []
    for layer in model.encoder.words, model.encoder.lstm:
        layer.register_forward_pre_hook(lambda *_: seen.append(torch.is_autocast_enabled("cuda")))
    torch.set_autocast_enabled("cuda", True)
    try:
        model.encoder(batch["input_ids"].as_subclass(OnCuda), batch["attention_mask"])
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert seen == [True, False]
