import json
import os
import subprocess
import sys

import pytest
import tiny_deeptype
import tiny_gnr
import tiny_skt
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from tiny_runs import ROWS, reference

import hf_kgd
from hf_kgd.training.skt.evaluation import predict

WITHOUT_HF_KGD = """
import json, sys
sys.modules["hf_kgd"] = None
from transformers import pipeline
for folder, row in json.loads(sys.argv[1]):
    result = pipeline(model=folder, trust_remote_code=True, device="cpu")(row)
    print((result[0] if isinstance(result, list) else result)["score"])
"""
INPUTS = {
    "skt": tiny_skt.unanswered(tiny_skt.random_rows(1)[0]),
    "gnr": {"question": tiny_gnr.QUESTION, "context": tiny_gnr.STORY},
    "deeptype": tiny_deeptype.make_row("Animal", "Puma"),
}
EACH_STEP = {"save_strategy": "steps", "save_steps": 1}
HEADS = {"skt": {"selector"}, "gnr": {"lexical_scorer", "stage_weights"}, "deeptype": {"type_head", "mention_head"}}


def score(pipe, kind):
    result = pipe(INPUTS[kind])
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
        pipe.model = trainer.base_model.eval()  # with its adapters, which saving must leave in place
        assert any("lora_" in name for name in pipe.model.state_dict())
        from_recipe = str(reference(recipes[f"{kind}-lora"]))
        expected[trainer.args.output_dir, kind] = score(pipe, kind)
        expected[from_recipe, kind] = score(hf_kgd.load(from_recipe, device="cpu"), kind)
    command = [sys.executable, "-c", WITHOUT_HF_KGD, json.dumps([[folder, INPUTS[kind]] for folder, kind in expected])]
    environment = os.environ | {"HF_MODULES_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stderr
    torch.testing.assert_close([*map(float, result.stdout.split())], [*expected.values()], rtol=0, atol=1e-4)


def lora(**settings):
    return LoraConfig(**{"r": 2, "target_modules": ["query", "value"], **settings})


@torch.no_grad()
def loss(trainer, model):
    return model.eval()(**trainer.data_collator(trainer.train_dataset)).loss.item()


@pytest.mark.parametrize("name", ROWS)
def test_an_adapter_holds_the_heads_and_merges_whichever_layers_it_is_on(name, make_parts, make_trainer, tmp_path):
    model, processor = make_parts(name, "options")
    model = get_peft_model(model, lora(target_modules="all-linear"))
    trainer = make_trainer(name, ROWS[name](4), (model, processor), max_steps=2, learning_rate=0.05, **EACH_STEP)
    trainer.train()
    trainer.save_model()
    model.save_pretrained(tmp_path / "adapter")
    loaded = [type(trainer.base_model).from_pretrained(tmp_path)]
    for folder in "adapter", "checkpoint-2":
        loaded.append(PeftModel.from_pretrained(make_parts(name, "options")[0], tmp_path / folder))
    assert [loss(trainer, other) for other in loaded] == pytest.approx([loss(trainer, model)] * 3, abs=1e-4)


def test_the_heads_are_in_the_adapter_as_peft_s_modules_to_save(tuned, tmp_path):
    tuned["deeptype"][0].model.save_pretrained(tmp_path)
    assert sorted(LoraConfig.from_pretrained(tmp_path).modules_to_save) == ["mention_head", "type_head"]


def test_an_adapter_around_one_part_is_merged_too(make_parts, make_trainer, tmp_path):
    model, processor = make_parts("DeepType")
    model.encoder = get_peft_model(model.encoder, lora())
    trainer = make_trainer("DeepType", ROWS["DeepType"](4), (model, processor), max_steps=2, learning_rate=0.05)
    trainer.train()
    trainer.save_model()
    assert loss(trainer, type(model).from_pretrained(tmp_path)) == pytest.approx(loss(trainer, model), abs=1e-4)


@pytest.mark.parametrize(("name", "task"), [("GNR", "QUESTION_ANS"), ("DeepType", "TOKEN_CLS")])
def test_a_task_type_that_cannot_work_is_named(name, task, make_parts, make_trainer):
    model, processor = make_parts(name)
    with pytest.raises(hf_kgd.InputError, match="Leave task_type out"):
        make_trainer(name, None, (get_peft_model(model, lora(task_type=task)), processor))


def test_add_adapter_is_told_what_it_lacks(make_parts, make_trainer, caplog):
    model, processor = make_parts("GNR")
    model.add_adapter(lora())
    make_trainer("GNR", None, (model, processor))
    assert "Use get_peft_model" in caplog.text
