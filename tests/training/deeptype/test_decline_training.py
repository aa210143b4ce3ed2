import pytest
import torch
from tiny_deeptype import declining, make_row, make_trainer

import hf_kgd
from hf_kgd.training.common.lora import merged, with_lora

CITY = {"entity": "Puma (City)", "count": 1}
ANIMAL_AS_CITY = make_row("Animal", "Puma")
ANIMAL_AS_CITY["mentions"][0]["candidates"] = [CITY]


@pytest.fixture
def start(tmp_path, tmp_path_factory):
    declining(tmp_path_factory).save_pretrained(tmp_path / "start")
    return hf_kgd.load(tmp_path / "start", device="cpu")


def link(model, processor, row):
    return hf_kgd.DeepTypePipeline(model=model, processor=processor, device="cpu")(row)[0]["entity"]


def test_fine_tuning_adapts_the_head_that_a_model_has(start, tmp_path):
    before = start.model.decline_head.context.weight.clone()
    tuned = with_lora(start.model, [start.model.encoder], 2)
    make_trainer(tuned, start.processor, tmp_path, max_steps=2, learning_rate=1e-3).train()
    model = merged(tuned)
    assert 0 < (model.decline_head.context.weight - before).norm() < before.norm() / 5
    assert link(model, start.processor, ANIMAL_AS_CITY) is None


def test_a_model_without_the_head_gets_one_only_if_asked_to(start, tmp_path):
    model, processor = start.model, start.processor
    for decline in False, None:
        make_trainer(model, processor, tmp_path, max_steps=1, learning_rate=1e-4, decline=decline).train()
        assert model.config.decline_size is None and link(model, processor, ANIMAL_AS_CITY) == CITY["entity"]
    trainer = make_trainer(model, processor, tmp_path, max_steps=1, learning_rate=1e-4, decline=True)
    trainer.train()
    assert link(model, processor, ANIMAL_AS_CITY) is None and trainer.evaluate()["eval_declined_with_gold"] == 0


def test_the_head_alone_is_repeatable_and_leaves_the_classifier(start, tmp_path):
    before = {name: weight.clone() for name, weight in start.model.state_dict().items()}
    start.model.decline_head.context.weight.data.zero_()
    make_trainer(start.model, start.processor, tmp_path, decline_only=True).train()
    torch.testing.assert_close(start.model.state_dict(), before)
    assert {name.split(".")[0] for name, w in start.model.named_parameters() if w.requires_grad} == {"decline_head"}
