"""What saves memory: bf16, checkpointed activations, streams, and evaluation a batch at a time."""

import weakref
from itertools import count

import datasets
import pytest
import torch
from tiny_runs import CASES, ROWS, assert_same_weights, figures, reference, train, weights
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import hf_kgd
from hf_kgd.training.common import streams


@pytest.mark.parametrize("case", CASES)
def test_bf16_computes_nearly_the_same_and_saves_fp32(case, recipes, tmp_path):
    train(recipes[case], tmp_path, "--bf16")
    mixed, exact = (figures(folder)["train_loss"] for folder in (tmp_path, reference(recipes[case])))
    assert mixed != exact and mixed == pytest.approx(exact, rel=0.1)
    assert {weight.dtype for weight in weights(tmp_path).values()} == {torch.float32}


@pytest.mark.parametrize("case", CASES)
def test_checkpointing_keeps_fewer_activations_for_the_same_gradients(case, recipes, tmp_path):
    kept = {}
    for setting in "true", "false":
        sizes = kept[setting] = []
        flags = f"--activation_checkpointing {setting} --max_steps 1 --validation_data null"
        with torch.autograd.graph.saved_tensors_hooks(lambda t, sizes=sizes: sizes.append(t.numel()) or t, lambda t: t):
            train(recipes[case], tmp_path / setting, flags)
    assert sum(kept["true"]) < 0.8 * sum(kept["false"])
    assert_same_weights(tmp_path / "true", tmp_path / "false")


@pytest.mark.parametrize("name", ROWS)
def test_a_stream_trains_as_its_rows_in_a_list_do(name, make_trainer, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_ROWS", 3)
    rows, trained = datasets.Dataset.from_list(ROWS[name](7)), []
    for source in rows, rows.to_iterable_dataset():
        trainer = make_trainer(name, source, num_train_epochs=2, train_sampling_strategy="sequential")
        assert trainer.train().global_step == 4
        trained.append((trainer.model.state_dict(), trainer.predict(source).predictions))
    torch.testing.assert_close(trained[0][0], trained[1][0], rtol=0, atol=0)
    assert trained[0][1] == trained[1][1]


@pytest.mark.parametrize("name", ROWS)
def test_an_endless_stream_is_read_only_as_far_as_it_is_needed(name, make_trainer, monkeypatch):
    class Endless(torch.utils.data.IterableDataset):
        def __iter__(self):
            for self.read in count(1):
                yield ROWS[name](1, self.read)[0]

    monkeypatch.setattr(streams, "BLOCK_ROWS", 5)
    assert make_trainer(name, rows := Endless(), max_steps=3).train().global_step == 3
    assert rows.read == 15


@pytest.mark.parametrize("case", ["skt", "gnr-lora", "deeptype"])
def test_a_streamed_file_is_not_read_ahead_and_a_bad_row_is_named(case, recipes, tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_ROWS", 2)
    (file := tmp_path / "rows.jsonl").write_text((recipes[case].parent / "train.jsonl").read_text() + "{}\n")
    flags = f"--streaming --train_data {file} --validation_data null"
    assert "| streamed |" in (train(recipes[case], tmp_path, f"{flags} --max_steps 1") / "README.md").read_text()
    with pytest.raises(hf_kgd.InputError, match=r"rows\.jsonl, row 10"):
        train(recipes[case], tmp_path, f"{flags} --max_steps 3")


class TensorMemory(TorchDispatchMode):
    """The most bytes that the tensors made inside it have held at once."""

    def __init__(self):
        super().__init__()
        self.alive, self.peak = {}, 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        for storage in (leaf.untyped_storage() for leaf in tree_leaves(result) if isinstance(leaf, torch.Tensor)):
            if id(storage) not in self.alive:
                self.alive[id(storage)] = storage.nbytes()
                weakref.finalize(storage, self.alive.pop, id(storage))
                self.peak = max(self.peak, sum(self.alive.values()))
        return result


@pytest.mark.parametrize("name", ROWS)
def test_evaluation_holds_no_more_tensors_for_more_rows(name, make_trainer):
    trainer, peaks = make_trainer(name, None, metric_for_best_model="loss"), []
    for copies in 16, 48:
        with TensorMemory() as memory:
            trainer.evaluate(ROWS[name](1) * copies)
        peaks.append(memory.peak)
    assert peaks[1] <= 1.02 * peaks[0]
