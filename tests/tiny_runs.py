"""Tiny recipes for all three models, with every source of randomness but dropout switched on."""

import json
from functools import cache
from pathlib import Path

import tiny_deeptype
import tiny_gnr
import tiny_skt
import torch
import yaml
from safetensors.torch import load_file
from tiny_ner import biographies

from hf_kgd.training.common.recipes import Recipe
from hf_kgd.training.tasks import TASKS

CASES = ["skt", "skt-lora", "gnr", "gnr-lora", "deeptype", "deeptype-lora"]
ROWS = {"SKT": tiny_skt.random_rows, "GNR": tiny_gnr.make_rows, "DeepType": tiny_deeptype.make_rows}
# Plain SGD without clipping, so that equal weights mean equal gradients. Nine rows leave one for the last step.
COMMON = {"optim": "sgd", "learning_rate": 0.05, "lr_scheduler_type": "constant", "max_grad_norm": 0}
COMMON |= {"per_device_train_batch_size": 4, "per_device_eval_batch_size": 2, "num_train_epochs": 1}
COMMON |= {"metric_for_best_model": "loss", "save_strategy": "no", "disable_tqdm": True, "use_cpu": True}
COMMON |= {"train_data": "train.jsonl", "validation_data": ["five.jsonl", "one.jsonl"]}


def linked_rows(count, seed):
    """From one to three mentions in a row."""
    rows, singles = [], iter(tiny_deeptype.make_rows(3 * count, seed))
    for number in range(count):
        text, mentions = "", []
        for _ in range(1 + number % 3):
            row = next(singles)
            [mention] = row["mentions"]
            mentions.append({**mention, "start": mention["start"] + len(text), "end": mention["end"] + len(text)})
            text += row["text"] + " . "
        rows.append({"text": text, "mentions": mentions})
    return rows


def write_recipes(folder):
    """A recipe for each of `CASES`, in a folder of its own with its data."""
    skt_parts = tiny_skt.save_parts(folder)
    for part in tiny_skt.build(skt_parts, "options"):
        part.save_pretrained(folder / "options")
    (folder / "qa").mkdir()
    encoder, reranker = tiny_gnr.save_parts(folder / "qa")
    (folder / "types.yaml").write_text(yaml.safe_dump(tiny_deeptype.SYSTEM))
    linker = {"kb": str(tiny_deeptype.write_world(folder / "world.kb")), "type_system": str(folder / "types.yaml")}
    linker |= {"swap_rate": 0.5, "informal_rate": 0.5, "name_trust": 0.7, "ranking_loss_weight": 1.0}
    lora = {"lora_rank": 2, "activation_checkpointing": True}
    dialogues = {"encoder": skt_parts["encoder"], "decoder_layers": 1, "decoder_ffn_size": 16, "decoder_dropout": 0}
    reader = {"embeddings": reranker, "hidden_size": 6, "num_layers": 1, "lstm_dropout": 0, "linear_dropout": 0}
    reader |= {"beam_size": 2, "weight_noise": 0.05, "num_swaps": 4, "swap_ner_model": "none"}
    stages = {"scorer_learning_rate": 0.05, "stage_learning_rate": 0.05, "beam_size": 1, "span_beam_size": 2}
    bilstm = {"vocab_size": 100, "embedding_size": 6, "hidden_size": 6, "dropout": 0}
    cases = {
        "skt": {**dialogues, "train_pool_size": 3, "gumbel_temperature": 1.0, "predict_with_generate": False},
        "skt-lora": {"model": str(folder / "options"), **lora, "streaming": True},
        "gnr": reader,
        "gnr-lora": {"encoder": encoder, "reranker": reranker, **stages, **lora, "streaming": True, "max_steps": 3},
        "deeptype": {**linker, **bilstm, "streaming": True},
        "deeptype-lora": {**linker, **lora, "encoder": tiny_deeptype.save_encoder(folder / "bert"), "num_crops": 11},
    }
    makers = {"skt": tiny_skt.random_rows, "deeptype": linked_rows}
    makers["gnr"] = lambda count, seed: [*biographies(count // 3), *tiny_gnr.make_rows(count - count // 3, seed, 0.3)]
    for name, settings in cases.items():
        (data := folder / name).mkdir()
        kind = name.partition("-")[0]
        for seed, (file, count) in enumerate({"train": 9, "five": 5, "one": 1}.items()):
            tiny_skt.write_rows(data / f"{file}.jsonl", makers[kind](count, seed))
        (data / "recipe.yaml").write_text(
            yaml.safe_dump({"model_type": kind, "data_dir": str(data), **COMMON, **settings})
        )
    return {name: folder / name / "recipe.yaml" for name in cases}


def train(recipe, output, flags=""):
    """What `hf-kgd train` does."""
    recipe = Recipe(recipe, ["--output_dir", str(output), *flags.split()])
    TASKS[recipe.values["model_type"]].train(recipe)
    return output


@cache
def reference(recipe):
    """The run of one process without accumulation."""
    return train(recipe, recipe.parent / "reference")


def weights(folder):
    return load_file(Path(folder, "model.safetensors"))


def figures(folder):
    metrics = json.loads(Path(folder, "metrics.json").read_text())
    return {name: value for name, value in metrics.items() if not name.endswith(("runtime", "second", "flos"))}


def assert_same_weights(folder, other, atol=2e-6):
    torch.testing.assert_close(weights(folder), weights(other), rtol=0, atol=atol)
