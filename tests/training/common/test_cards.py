import json
import re
from pathlib import Path

import datasets
import pytest
import tiny_deeptype
import tiny_gnr
import tiny_skt
import yaml
from huggingface_hub import ModelCard

from hf_kgd import GNRTrainer, GNRTrainingArguments, SKTTrainer, SKTTrainingArguments
from hf_kgd.cli import main
from hf_kgd.presets.merging import PRESETS
from hf_kgd.training.common.cards.of_preset import preset_card

ROOT = Path(__file__).parents[3]


def figures(folder):
    results = ModelCard.load(folder / "README.md").data.eval_results or []
    return {(result.dataset_name, result.metric_type): result.metric_value for result in results}


def reader_trainer(folder, **settings):
    pipe = tiny_gnr.make_pipeline("bilstm", None)
    args = GNRTrainingArguments(str(folder), use_cpu=True, disable_tqdm=True, learning_rate=0.03, **settings)
    data = {"train_dataset": tiny_gnr.make_rows(24), "eval_dataset": {"held_out": tiny_gnr.make_rows(12, seed=1)}}
    return GNRTrainer(pipe.model, args, processing_class=pipe.processor, **data)


def test_a_recipe_s_card_has_the_run_s_data_settings_and_figures_and_no_secret(skt_parts, tmp_path):
    train = tiny_skt.write_rows(tmp_path / "<b>a|b.jsonl", tiny_skt.random_rows(6))
    validation = tiny_skt.write_rows(tmp_path / "held-out.jsonl", tiny_skt.random_rows(3, seed=1))
    recipe = {"encoder": skt_parts["encoder"], "decoder_layers": 1, "max_steps": 2, "learning_rate": 0.003}
    recipe |= {"train_data": str(train), "validation_data": str(validation), "license": "mit", "hub_token": "hf_secret"}
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    assert main(["train", str(tmp_path / "recipe.yaml"), "--output_dir", str(tmp_path / "run")]) == 0

    card, metrics = ModelCard.load(tmp_path / "run/README.md"), json.loads((tmp_path / "run/metrics.json").read_text())
    for name in "accuracy", "perplexity", "unigram_f1":
        assert figures(tmp_path / "run")["held-out.jsonl", name] == round(metrics[f"eval_{name}"], 2)
    assert card.data.license == "mit"
    for fact in r"| `<b>a\|b.jsonl` | 6 |", "`learning_rate=0.003`", "`decoder_layers=1`", "for 2 steps":
        assert fact in card.text
    assert "hf_secret" not in card.content and card.content.count(str(tmp_path)) == 1  # where the usage loads it from


def test_the_figures_are_those_of_the_weights_that_were_kept(skt_parts, tmp_path):
    model, processor = tiny_skt.build(skt_parts)
    every_step = {"eval_strategy": "steps", "eval_steps": 1, "save_steps": 1, "max_steps": 2, "learning_rate": 0.01}
    worst = {"load_best_model_at_end": True, "metric_for_best_model": "held_out_loss", "greater_is_better": True}
    args, rows = SKTTrainingArguments(str(tmp_path), use_cpu=True, **every_step, **worst), tiny_skt.random_rows(3)
    trainer = SKTTrainer(model, args, train_dataset=rows, eval_dataset={"held_out": rows}, processing_class=processor)
    trainer.train()
    trainer.save_model()
    first, last = (entry["eval_held_out_loss"] for entry in trainer.state.log_history if "eval_held_out_loss" in entry)
    assert figures(tmp_path)["held_out", "loss"] == round(first, 2) > round(last, 2)


def test_figures_from_before_more_training_or_calibration_are_not_shown(tmp_path):
    trainer = reader_trainer(tmp_path, max_steps=1, save_strategy="no")
    trainer.evaluate()
    trainer.train()
    trainer.save_model()
    assert figures(tmp_path) == {}

    parts = tiny_deeptype.make_parts("bilstm", tmp_path)
    trainer = tiny_deeptype.make_trainer(*parts, tmp_path, max_steps=2, eval_strategy="steps", eval_steps=2)
    trainer.train()
    trainer.save_model()
    assert figures(tmp_path / "run") == {}


def test_a_split_of_a_local_folder_is_not_taken_for_a_hub_data_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private/rows").mkdir(parents=True)
    trainer = reader_trainer(tmp_path / "run")
    trainer.card.train_sources = {"private/rows:train": 1, "ada/rows:train": 2, "ada/rows:test": 3}
    trainer.create_model_card()
    card = ModelCard.load(tmp_path / "run/README.md")
    assert card.data.datasets == ["ada/rows"]
    assert "| `rows:train` | 1 |" in card.text and "private" not in card.content


def test_figures_on_splits_of_one_data_set_are_told_apart(tmp_path):
    def rows(split):
        info = datasets.DatasetInfo(dataset_name="lives")
        return datasets.Dataset.from_list(tiny_gnr.make_rows(2), info=info, split=split)

    trainer = reader_trainer(tmp_path)
    trainer.evaluate(rows("seen"))
    trainer.evaluate(rows("unseen"))
    trainer.evaluate({"hard": rows("test"), "test": rows("test")})
    trainer.create_model_card()
    assert {name for name, _ in figures(tmp_path)} == {"lives:seen", "lives:unseen", "lives:test (hard)", "lives:test"}


def test_an_export_with_another_knowledge_base_does_not_claim_the_old_figures(tmp_path):
    tiny_deeptype.make_trainer(*tiny_deeptype.make_parts("bilstm", tmp_path), tmp_path).save_model()
    other = tiny_deeptype.write_world(tmp_path / "other.kb")
    for name, flags in {"same": [], "changed": ["--kb", str(other)]}.items():
        assert main(["export", str(tmp_path / "run"), str(tmp_path / name), *flags]) == 0
        assert ("another knowledge base" in (tmp_path / name / "README.md").read_text()) == bool(flags)


def test_another_readme_is_never_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("My notes")
    reader_trainer(tmp_path).save_model()
    assert (tmp_path / "README.md").read_text() == "My notes"


@pytest.mark.parametrize("name", sorted(PRESETS))
def test_a_preset_s_card_is_current_and_agrees_with_its_recipes_and_the_manual(name):
    card = preset_card(name)
    assert (ROOT / f"model_cards/{name}.md").read_text() == card.text(f"{name}-checkpoint"), "Run model_cards/write.py"
    for heading, settings in card.settings.items():
        if recipe := re.search(r"recipes/[\w.-]+", heading):
            assert settings.items() <= yaml.safe_load((ROOT / recipe[0]).read_text()).items()
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    values = [f"{value:.1f}" for result in card.results for value in result.metrics.values()]
    assert values and all(value in manual for value in values)
