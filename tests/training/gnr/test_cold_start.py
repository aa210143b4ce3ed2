"""The paper's recipe must learn from random weights, although the gold is then seldom on the beam."""

import json
import math
import random

import torch

from hf_kgd.cli import main

FILLERS = [f"filler{number}" for number in range(30)]
ANSWERS = {"Where": ["Oslo", "Lima", "Rome"], "Who": ["Ada", "Boris", "Chen"]}
WORDS = [*FILLERS, *ANSWERS, *ANSWERS["Where"], *ANSWERS["Who"], "."]


def make_rows(count, seed):
    """A place and a person stand among 48 words, and the question says which is wanted."""
    rng, rows = random.Random(seed), []
    for _ in range(count):
        words, named = rng.choices(FILLERS, k=42), {question: rng.choice(names) for question, names in ANSWERS.items()}
        for place, name in zip(rng.sample(range(len(words)), 2), named.values(), strict=True):
            words[place] = name
        context = "\n\n".join(" ".join(words[start : start + 7]) + "." for start in range(0, len(words), 7))
        question = rng.choice(list(named))
        rows.append({"question": question, "context": context, "answers": {"text": [named[question]]}})
    return rows


def test_the_papers_recipe_learns_from_random_weights(tmp_path):
    vectors = 0.4 * torch.randn(len(WORDS), 300, generator=torch.Generator().manual_seed(0))
    lines = (" ".join(map(str, [word, *vector])) for word, vector in zip(WORDS, vectors.tolist(), strict=True))
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    for name, rows in ("train", make_rows(320, seed=0)), ("validation", make_rows(32, seed=1)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))

    flags = {"data_dir": tmp_path, "glove": "glove.txt", "train_data": "train.jsonl", "output_dir": tmp_path / "run"}
    flags |= {"validation_data": "validation.jsonl", "validation_articles": "null", "use_cpu": "true"}
    flags |= {"hidden_size": 32, "num_layers": 1, "num_train_epochs": 3}  # Only these make it smaller.
    assert main(["train", "gnr-paper", *(f"--{key}={value}" for key, value in flags.items())]) == 0

    state = tmp_path / "run/checkpoint-30/trainer_state.json"
    [*_, last] = (entry for entry in json.loads(state.read_text())["log_history"] if "eval_loss" in entry)
    assert last["eval_exact_match"] >= 90
    assert last["eval_loss"] < math.log(32 + 1) - 0.4  # well below the loss of equal scores
