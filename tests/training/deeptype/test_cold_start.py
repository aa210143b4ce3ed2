"""The paper's recipe, from random weights, on a type system with as many overlapping axes as a search finds."""

import json
import random
from importlib.resources import files

import yaml

from hf_kgd.knowledge.writing import write_knowledge_base
from hf_kgd.training.common.recipes import Recipe
from hf_kgd.training.tasks import TASKS

KINDS = 12
NAMES = ["Jaguar", "Puma", "Cobra", "Lynx"]
FILLER = ["and", "so", "it", "was", "then"]


def write_world(folder):
    """Each name has one meaning of every kind. A kind has a class, and two classes above it that say nothing more."""
    anchors = [(name, f"{name} {kind}", 2 if kind else 4) for name in NAMES for kind in range(KINDS)]
    edges = [(f"{name} {kind}", "instance_of", f"0-{kind}") for name in NAMES for kind in range(KINDS)]
    edges += [(f"{level}-{kind}", "subclass_of", f"{level + 1}-{kind}") for level in (0, 1) for kind in range(KINDS)]
    write_knowledge_base(folder / "world.kb", anchors=anchors, edges=edges)
    axes = [{"root": f"{level}-{kind}"} for level in range(3) for kind in range(KINDS)]
    (folder / "types.yaml").write_text(yaml.safe_dump({"axes": axes}))


def write_rows(path, count, rng):
    """Only the word after a name tells its kind."""
    with path.open("w") as file:
        for _ in range(count):
            name, kind, before = rng.choice(NAMES), rng.randrange(KINDS), rng.choice(FILLER) + " "
            mention = {"start": len(before), "end": len(before + name), "entity": f"{name} {kind}"}
            print(json.dumps({"text": f"{before}{name} cue{kind}", "mentions": [mention]}), file=file)


def test_the_papers_recipe_learns_a_system_of_36_axes(tmp_path):
    write_world(tmp_path)
    for name, count in ("train", 640), ("validation", 48):
        write_rows(tmp_path / f"{name}.jsonl", count, random.Random(count))
    data = {"kb": "world.kb", "type_system": "types.yaml", "train_data": "train.jsonl"}
    data |= {"validation_data": "validation.jsonl", "data_dir": tmp_path, "output_dir": tmp_path / "run"}
    quick = {"vocab_size": 1000, "use_cpu": True, "disable_tqdm": True}  # Only the table of hashed words is smaller.
    flags = [f"--{key}={value}" for key, value in (data | quick).items()]
    metrics = TASKS["deeptype"].train(Recipe(files("hf_kgd") / "recipes/deeptype-paper.yaml", flags))
    assert metrics["eval_prior_accuracy"] < 20 and metrics["eval_accuracy"] > 95
