"""However a step is split, over processes or accumulated batches, it has the gradient of one batch."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from accelerate.commands.config.config_args import load_config_from_file
from hypothesis import given
from hypothesis import strategies as st
from tiny_runs import CASES, assert_same_weights, figures, reference, train

from hf_kgd.training.common.steps import StepSampler

CONFIGS = Path(__file__).parents[3] / "recipes/accelerate"
EACH_PROCESS = """
import gc, json, sys
import hf_kgd.training.tasks
from hf_kgd.cli import main
gc.freeze()
for command in json.loads(sys.argv[1]):
    assert main(["train", *command, "--json"]) == 0
"""
WITH_DROPOUT = ["--decoder_dropout", "0.3", "--optim", "adamw_torch", "--save_strategy", "steps", "--save_steps", "1"]


@pytest.fixture(scope="module")
def launched(recipes, tmp_path_factory):
    """The folder of all runs of one launch with two processes, and what they printed."""
    folder = tmp_path_factory.mktemp("launched")
    (folder / "each.py").write_text(EACH_PROCESS)
    halves = ["--per_device_train_batch_size", "2"]
    quarters = ["--per_device_train_batch_size", "1", "--gradient_accumulation_steps", "2"]
    runs = {name: [str(recipes[name]), *(quarters if "lora" in name else halves)] for name in CASES}
    runs["whole"] = [*runs["skt"], *WITH_DROPOUT]
    runs["resumed"] = [*runs["whole"], "--resume_from_checkpoint", str(folder / "whole/checkpoint-1")]
    commands = [[*command, "--output_dir", str(folder / name)] for name, command in runs.items()]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", CONFIGS / "two-cpus.yaml"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"}
    result = subprocess.run(
        [*launch, folder / "each.py", json.dumps(commands)],
        env=os.environ | loopback,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert result.returncode == 0, result.stderr
    return folder, dict(zip(runs, map(json.loads, result.stdout.splitlines()), strict=True))


@pytest.mark.parametrize("case", CASES)
def test_two_processes_train_and_evaluate_as_one_does(case, recipes, launched):
    folder, printed = launched
    assert "`processes=2`" in (folder / case / "README.md").read_text()
    assert_same_weights(folder / case, reference(recipes[case]))
    assert figures(folder / case) == pytest.approx(figures(reference(recipes[case])), rel=1e-4)
    assert {"train_loss", "eval_five_loss", "eval_one_loss"} <= figures(folder / case).keys() <= printed[case].keys()


def test_two_processes_resume_exactly(launched):
    assert_same_weights(launched[0] / "resumed", launched[0] / "whole", atol=0)


@pytest.mark.parametrize("case", CASES)
def test_accumulated_batches_train_as_one_does(case, recipes, tmp_path):
    flags = "--per_device_train_batch_size 1 --gradient_accumulation_steps 4 --validation_data null"
    assert_same_weights(train(recipes[case], tmp_path, flags), reference(recipes[case]))


def test_collating_in_workers_changes_nothing(recipes, tmp_path):
    train(recipes["skt"], tmp_path, "--dataloader_num_workers 2 --validation_data null")
    assert_same_weights(tmp_path, reference(recipes["skt"]), atol=0)


@given(*[st.integers(1, 3)] * 3, st.integers(1, 40), st.booleans(), st.sampled_from([None, list]))
def test_every_split_has_the_same_steps_and_each_example_once(size, processes, batches, count, drop_last, lengths):
    def steps(size, processes, batches):
        found = {}
        for index in range(processes):
            args = SimpleNamespace(seed=0, data_seed=None, train_sampling_strategy="random", process_index=index)
            args.world_size, args.gradient_accumulation_steps, args.dataloader_drop_last = processes, batches, drop_last
            sampler = StepSampler([*range(count)], args, size, lengths)
            assert len(sampler) == len([*sampler])
            for number, draw in enumerate(sampler):
                if not draw.is_filler:
                    found.setdefault(number // batches, []).extend(zip(draw, draw.seeds, strict=True))
        return [sorted(step) for step in found.values()]

    split = steps(size, processes, batches)
    assert split == steps(size * processes * batches, 1, 1)
    assert drop_last or sorted(example for step in split for example, _ in step) == [*range(count)]


@pytest.mark.parametrize(("name", "machines", "processes"), [("gpus", 1, 4), ("machines", 2, 8)])
def test_accelerate_reads_the_configs_for_gpus(name, machines, processes):
    config = load_config_from_file(str(CONFIGS / f"{name}.yaml"))
    assert (config.distributed_type, config.num_machines, config.num_processes) == ("MULTI_GPU", machines, processes)
