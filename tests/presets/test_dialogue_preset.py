import json
from pathlib import Path

import pytest
import yaml

import hf_kgd
from hf_kgd.data.dialogues import read_dialogues
from hf_kgd.presets.merging import PRESETS
from hf_kgd.training.skt.evaluation import predict, score

RECIPES = Path(__file__).parents[2] / "recipes"


def test_the_preset_is_small_and_has_its_recipes_settings():
    manifest = json.loads((PRESETS["dialogue"] / "preset.json").read_text())
    settings = manifest["parts"] | manifest["config"] | manifest["processor"]
    for part in ("selector", "generator"):
        recipe = yaml.safe_load((RECIPES / f"dialogue-{part}.yaml").read_text())
        shared = recipe.keys() & settings.keys()
        assert len(shared) > 4
        assert {key: recipe[key] for key in shared} == {key: settings[key] for key in shared}
    assert 1e6 < sum(file.stat().st_size for file in PRESETS["dialogue"].rglob("*.safetensors")) < 14e6


def test_the_papers_recipe_departs_only_in_the_selectors_start():
    recipe, defaults = yaml.safe_load((RECIPES / "skt-paper.yaml").read_text()), hf_kgd.SKTConfig().to_dict()
    assert not {"reranker", "generator"} & recipe.keys()
    changed = {key for key in recipe.keys() & defaults.keys() if recipe[key] != defaults[key]}
    assert changed == {"normalize_vectors", "dot_product_weight", "kl_moves_posterior"}


@pytest.fixture(scope="module")
def pipe():
    return hf_kgd.load("dialogue")


@pytest.mark.hub
@pytest.mark.real_data
def test_the_preset_selects_far_better_than_retrieval_on_help_desk_dialogues(pipe, data_folder):
    rows = read_dialogues(data_folder / "dialogue/doc2dial-validation.jsonl.gz", limit=20)
    predictions = predict(pipe.model, pipe.processor, [turns for _, turns in rows], perplexity=False, generate=False)
    assert score(predictions)["accuracy"] > 35


@pytest.mark.hub
@pytest.mark.parametrize(
    "source", ["You can return it within 30 days (unless the seal is broken).", "It ignores *.tmp and __init__.py."]
)
def test_the_generator_keeps_all_of_its_source_without_the_fallback(pipe, source):
    result = pipe({"turns": [{"user": "What are the rules?", "knowledge": [source]}]}, exclude=[-1])
    assert result["response"] == source


PASSAGES = {
    "Lighthouse": ["A lighthouse is a tower that guides ships with a lamp.", "Its keepers once lived beside it."],
    "Tide": ["Tides are the rise and fall of the sea.", "They are caused by the gravity of the Moon."],
    "Puffin": ["Puffins are small seabirds with bright beaks.", "They nest in burrows on cliffs."],
}
POOL = [{"title": title, "text": text} for title, texts in PASSAGES.items() for text in texts]


@pytest.mark.hub
@pytest.mark.parametrize("topic", PASSAGES)
def test_the_preset_opens_on_its_topic(pipe, topic):
    assert pipe({"topic": topic, "turns": [{"user": "", "knowledge": POOL}]})["response"] == PASSAGES[topic][0]


@pytest.mark.hub
def test_the_preset_follows_a_change_of_subject(pipe):
    first = {"user": "I love lighthouses.", "response": PASSAGES["Lighthouse"][0], "knowledge": POOL}
    second = {"user": "Nice. I saw some puffins last summer, what are they like?", "knowledge": POOL}
    assert pipe({"topic": "Lighthouse", "turns": [first, second]}, generate=False)["knowledge"] in PASSAGES["Puffin"]
