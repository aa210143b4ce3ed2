import json
import os
import subprocess
import sys

import pytest
import tiny_deeptype
import tiny_gnr
import tiny_skt
import torch
from peft import LoraConfig, get_peft_model
from tiny_runs import reference

import hf_kgd
from hf_kgd.training.skt_evaluation import predict

WITHOUT_HF_KGD = """
import json, sys
sys.modules["hf_kgd"] = None
from transformers import pipeline
for folder, row in json.loads(sys.argv[1]):
    result = pipeline(model=folder, trust_remote_code=True, device="cpu")(row)
    print((result[0] if isinstance(result, list) else result)["score"])
"""
ROWS = {
    "skt": tiny_skt.unanswered(tiny_skt.random_rows(1)[0]),
    "gnr": {"question": tiny_gnr.QUESTION, "context": tiny_gnr.STORY},
    "deeptype": tiny_deeptype.make_row("Animal", "Puma"),
}
HEADS = {"skt": {"selector"}, "gnr": {"lexical_scorer", "stage_weights"}, "deeptype": {"type_head", "mention_head"}}


def score(pipe, kind):
    result = pipe(ROWS[kind])
    return (result[0] if isinstance(result, list) else result)["score"]


@pytest.fixture(scope="module")
def tuned(skt_parts, gnr_parts, tmp_path_factory):
    """By model type: a trainer that has trained a user's own PeftModel and saved it, and the weights that moved."""
    folder, reader = tmp_path_factory.mktemp("peft"), tiny_gnr.make_pipeline("transformer", gnr_parts)
    runs = {
        "skt": ("SKT", *tiny_skt.build(skt_parts, "options"), tiny_skt.random_rows(4), {"objective": "selection"}),
        "gnr": ("GNR", reader.model, reader.processor, tiny_gnr.make_rows(4), {}),
        "deeptype": ("DeepType", *tiny_deeptype.make_parts("encoder", folder), tiny_deeptype.make_rows(4), {}),
    }
    trainers = {}
    for kind, (name, model, processor, rows, settings) in runs.items():
        copied = ["mention_head"] if kind == "deeptype" else None
        model = get_peft_model(model, LoraConfig(r=2, target_modules=["query", "value"], modules_to_save=copied))
        settings |= {"max_steps": 3, "learning_rate": 0.05, "use_cpu": True, "save_strategy": "no"}
        args = getattr(hf_kgd, f"{name}TrainingArguments")(str(folder / kind), disable_tqdm=True, **settings)
        trainer = getattr(hf_kgd, f"{name}Trainer")(model, args, train_dataset=rows, processing_class=processor)
        before = {name: weight.clone() for name, weight in model.named_parameters()}
        trainer.evaluate(rows)  # SKT now remembers the untrained encoder's vectors.
        trainer.train()
        trainer.save_model()
        trainers[kind] = trainer, [name for name, weight in model.named_parameters() if not weight.equal(before[name])]
    return trainers


@pytest.mark.parametrize("kind", HEADS)
def test_the_adapters_and_the_heads_train_and_nothing_else(kind, tuned):
    _, moved = tuned[kind]
    assert any(".encoder." in name and ".lora_" in name for name in moved)
    others = [name.removeprefix("base_model.model.").removeprefix("reader.") for name in moved if ".lora_" not in name]
    assert {name.split(".")[0] for name in others} == HEADS[kind]


def test_skt_forgets_the_vectors_of_the_untrained_encoder(tuned):
    trainer, dialogues = tuned["skt"][0], [*hf_kgd.data.dialogues.check_dialogues(tiny_skt.random_rows(4), "rows")]
    saved = hf_kgd.load(trainer.args.output_dir, device="cpu")
    fresh = predict(saved.model, saved.processor, dialogues, perplexity=False, generate=False)
    scores = [found["score"] for found in trainer.predict(dialogues).predictions]
    assert scores == pytest.approx([found.score for found in fresh], abs=1e-5)


def test_lora_runs_load_by_remote_code_and_give_the_trained_model_s_results(tuned, recipes, tmp_path):
    expected = {}
    for kind, (trainer, _) in tuned.items():
        pipe = hf_kgd.load(trainer.args.output_dir, device="cpu")
        pipe.model = trainer.network.eval()  # with its adapters, which saving must leave in place
        assert any("lora_" in name for name in pipe.model.state_dict())
        from_recipe = str(reference(recipes[f"{kind}-lora"]))
        expected[trainer.args.output_dir, kind] = score(pipe, kind)
        expected[from_recipe, kind] = score(hf_kgd.load(from_recipe, device="cpu"), kind)
    command = [sys.executable, "-c", WITHOUT_HF_KGD, json.dumps([[folder, ROWS[kind]] for folder, kind in expected])]
    environment = os.environ | {"HF_MODULES_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stderr
    torch.testing.assert_close([*map(float, result.stdout.split())], [*expected.values()], rtol=0, atol=1e-4)
