"""The paper's recipe, from random weights, on a task that needs the topic, the titles and the copy mechanism."""

import random
from importlib.resources import files

import torch
from tiny_skt import BERT, VOCABULARY, WORDS, write_rows
from transformers import BertConfig, BertModel, BertTokenizer

from hf_kgd.training.common.recipes import Recipe
from hf_kgd.training.tasks import TASKS

TOPICS, TITLES, FILLER = WORDS[:4], WORDS[4:8], WORDS[8:]


def make_row(rng):
    """Each topic has its title, with which it shares no word. The reply repeats that title's sentence."""
    gold = rng.randrange(len(TOPICS))
    titles = rng.sample(TITLES, len(TITLES))
    pool = [{"title": title, "text": " ".join(rng.sample(FILLER, 2))} for title in titles]
    label = titles.index(TITLES[gold])
    turn = {"user": "", "response": pool[label]["text"], "knowledge": pool, "labels": [label]}
    return {"topic": TOPICS[gold], "turns": [turn]}


def test_the_papers_recipe_learns_to_select_and_to_reply(tmp_path):
    torch.manual_seed(0)
    config = BertConfig(**BERT | {"hidden_size": 32, "initializer_range": 0.02})
    for part in BertModel(config), BertTokenizer(vocab=VOCABULARY):
        part.save_pretrained(tmp_path / "encoder")
    rng = random.Random(0)
    data = {
        f"{name}_data": write_rows(tmp_path / f"{name}.jsonl", [make_row(rng) for _ in range(count)])
        for name, count in {"train": 400, "validation": 40}.items()
    }
    # So few steps of so small a model need a larger rate and batch.
    quick = {"decoder_layers": 1, "decoder_ffn_size": 32, "learning_rate": 3e-3, "per_device_train_batch_size": 16}
    quick |= {"encoder": tmp_path / "encoder", "output_dir": tmp_path / "run", "use_cpu": True, "disable_tqdm": True}
    flags = [f"--{key}={value}" for key, value in (data | quick).items()]
    metrics = TASKS["skt"].train(Recipe(files("hf_kgd") / "recipes/skt-paper.yaml", flags))
    assert metrics["eval_accuracy"] > 95 and metrics["eval_unigram_f1"] > 80
