import json
import re
from pathlib import Path

import pytest
import yaml

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.knowledge.adding import add_entities
from hf_kgd.knowledge.type_files import load_type_system
from hf_kgd.models.deeptype.knowledge_base import KnowledgeBase
from hf_kgd.presets.merging import PRESETS

PRESET, RECIPES = PRESETS["linker"], Path(__file__).parents[2] / "recipes"


def test_the_preset_is_small_and_has_its_recipes_settings():
    manifest = json.loads((PRESET / "preset.json").read_text())
    recipe = yaml.safe_load((RECIPES / "linker.yaml").read_text())
    assert recipe["encoder"] == manifest["parts"]["encoder"]
    assert recipe["window_tokens"] == manifest["processor"]["window_tokens"]
    assert (
        yaml.safe_load((RECIPES / "linker-decline.yaml").read_text())["none_prior"] == manifest["config"]["none_prior"]
    )
    assert (PRESET / "classifier/adapter_model.safetensors").stat().st_size < 9e6


def test_a_new_knowledge_base_has_every_type_of_the_preset(tmp_path):
    add_entities(tmp_path / "sample.kb", PRESET / "sample.csv")
    with KnowledgeBase(tmp_path / "sample.kb") as knowledge_base:
        assert load_type_system(PRESET / "types.yaml", knowledge_base)["axes"]
        assert len(knowledge_base.candidates(["Jaguar"])["Jaguar"]) == 3


@pytest.fixture(scope="module")
def pipe():
    return hf_kgd.load("linker")


@pytest.mark.hub
@pytest.mark.parametrize(
    ("text", "entity"),
    [
        ("The man saw a Jaguar speed on the highway.", "Jaguar (car)"),
        ("The prey saw a Jaguar cross the jungle.", "Jaguar"),
        ("liverpool need a new centre back", "Liverpool F.C."),
        ("night out in liverpool was mad", "Liverpool"),
    ],
)
def test_the_context_chooses_among_the_samples_meanings(pipe, text, entity):
    assert [result["entity"] for result in pipe(text)] == [entity]


@pytest.mark.hub
def test_the_command_says_that_it_uses_a_sample_and_how_to_replace_it(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("She rewrote the parser in Python.")
    assert main(["link", str(tmp_path / "a.txt")]) == 0
    output, error = capsys.readouterr()
    assert "Python -> Python (programming language)" in output and "hf-kgd kb build" in error


@pytest.mark.hub
def test_a_users_own_entities_link_without_training(tmp_path):
    table = "entity,aliases,types\nKestrel Ltd,Kestrel,company\nKestrel (bird),Kestrel,bird\n"
    (tmp_path / "ours.csv").write_text(table)
    add_entities(tmp_path / "ours.kb", tmp_path / "ours.csv")
    texts = ["Kestrel sent us the invoice for March.", "A kestrel hovered over the field, hunting mice."]
    linked = hf_kgd.load("linker", kb=tmp_path / "ours.kb")(texts)
    assert [[result["entity"] for result in results] for results in linked] == [["Kestrel Ltd"], ["Kestrel (bird)"]]


def test_no_name_of_the_pairs_is_trained_on_or_is_in_both_splits():
    def names(*files):
        return {name.lower() for file in files for name in re.findall(r"\[([^]|]+)", file.read_text())}

    test, validation = (names(RECIPES.parent / f"benchmarks/linking_pairs/{s}.txt") for s in ("test", "validation"))
    assert len(test) == 100 and not test & validation and not (test | validation) & names(*PRESET.glob("*.txt"))


@pytest.mark.hub
def test_other_senses_of_a_users_own_names_are_declined(tmp_path):
    table = """entity,types,parent,examples
        Nimbus,tool,software,
        Java,programming language,,
        Mercury,customer,,We sent [Acme] a quote.|[Globex] has renewed its contract.|Our contact at [Hooli] has left."""
    (tmp_path / "ours.csv").write_text(table)
    add_entities(tmp_path / "ours.kb", tmp_path / "ours.csv")
    link = hf_kgd.load("linker", kb=tmp_path / "ours.kb")
    meant = ["We upgraded Nimbus last night.", "The server is written in Java.", "Mercury has not paid our invoice."]
    others = ["A nimbus cloud hung over the hills.", "We flew to the island of Java.", "Mercury orbits the Sun."]
    found = [result["entity"] for results in link(meant + others, mention_threshold=0) for result in results]
    assert found == ["Nimbus", "Java", "Mercury", None, None, None]
