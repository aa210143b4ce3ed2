import json
import shutil

import pytest
from tiny_runs import CASES, assert_same_weights, figures, train

from hf_kgd import InputError

DROPOUT = {"skt": "--decoder_dropout 0.3", "gnr": "--lstm_dropout 0.3", "deeptype": "--dropout 0.3"}
SAVING = "--optim adamw_torch --learning_rate 0.01 --save_strategy steps --save_steps 1 --validation_data null"


def killed_while_saving(run, step, folder):
    """What `run` would have left, had it been killed while it wrote the checkpoint after `step`'s."""
    for number in range(1, step + 2):
        if (checkpoint := run / f"checkpoint-{number}").exists():
            shutil.copytree(checkpoint, folder / checkpoint.name)
    if (partial := folder / f"checkpoint-{step + 1}").exists():
        (partial / "trainer_state.json").unlink() if step % 2 else (partial / "trainer_state.json").write_text('{"be')
    return folder


@pytest.mark.parametrize("case", CASES)
def test_a_killed_run_ends_with_the_weights_of_one_that_was_not(case, recipes, tmp_path):
    epochs = "--max_steps 5" if case == "gnr-lora" else "--num_train_epochs 2"  # An endless stream has none.
    flags = f"{SAVING} {DROPOUT.get(case, '')} {epochs} --per_device_train_batch_size 2 --gradient_accumulation_steps 2"
    whole = train(recipes[case], tmp_path / "whole", flags)
    last = len([*whole.glob("checkpoint-*")])
    for step in last // 2 - 1, last // 2 + ("lora" in case):  # within the first epoch, then at its end or after it
        folder = killed_while_saving(whole, step, tmp_path / str(step))
        train(recipes[case], folder, f"{flags} --resume_from_checkpoint true")
        assert_same_weights(folder, whole, atol=1e-6 if case == "skt-lora" else 0)  # It remembers reranker scores.
        assert figures(folder)["train_loss"] != figures(whole)["train_loss"]  # It did not start again.


@pytest.mark.parametrize("step", [0, 2])
def test_a_run_killed_in_its_first_checkpoint_or_after_its_last_resumes_too(step, recipes, tmp_path):
    flags = f"{SAVING} --max_steps 2"
    whole = train(recipes["gnr"], tmp_path / "whole", flags)
    folder = killed_while_saving(whole, step, tmp_path / "killed")
    assert_same_weights(train(recipes["gnr"], folder, f"{flags} --resume_from_checkpoint true"), whole, atol=0)


@pytest.mark.parametrize("file", ["model.safetensors", "optimizer.pt", "rng_state.pth"])
def test_a_named_checkpoint_with_a_cut_file_is_refused(file, recipes, tmp_path):
    cut = train(recipes["deeptype"], tmp_path, f"{SAVING} --max_steps 1") / "checkpoint-1" / file
    cut.write_bytes(cut.read_bytes()[:-100])
    with pytest.raises(InputError, match="only part of one"):
        train(recipes["deeptype"], tmp_path, f"--resume_from_checkpoint {cut.parent}")


@pytest.mark.parametrize("case", ["skt", "gnr-lora", "deeptype-lora"])
def test_early_stopping_keeps_the_best_weights_and_its_count_when_resumed(case, recipes, tmp_path):
    """The "best" loss is the highest here, so it is the first."""
    flags = "--max_steps 20 --per_device_train_batch_size 9 --learning_rate 0.01 --validation_data train.jsonl"
    flags += " --predict_with_generate no" * case.startswith("skt")
    stopping = f"{flags} --early_stopping_patience 2 --eval_strategy steps --eval_steps 1 --greater_is_better"
    whole = train(recipes[case], tmp_path / "whole", stopping)
    assert sorted(path.name for path in whole.glob("checkpoint-*")) == [f"checkpoint-{n}" for n in (1, 2, 3)]
    assert json.loads((whole / "checkpoint-3/trainer_state.json").read_text())["best_global_step"] == 1
    one_step = train(recipes[case], tmp_path / "one", f"{flags} --max_steps 1 --validation_data null")
    assert_same_weights(whole, one_step)

    for step in 2, 3:
        folder = killed_while_saving(whole, step, tmp_path / str(step))
        assert_same_weights(train(recipes[case], folder, f"{stopping} --resume_from_checkpoint true"), whole, atol=0)
        assert not (folder / "checkpoint-4").exists()
