"""What the release f3d8878 stored opens with today's code, and behaves as it did."""

import json
import shutil
from pathlib import Path

import datasets
import pytest
import transformers
from released import outputs
from released.outputs import approximately

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.experiments.scoring import score_dialogues

STORE = Path(__file__).with_name("f3d8878")
RECORDED = json.loads((STORE / "outputs.json").read_text())
CHECKPOINTS = [name for name in RECORDED if name.startswith(("skt-", "gnr-", "deeptype-"))]


@pytest.fixture
def copy_of(tmp_path):
    """Tests open copies, so that a migration in place cannot change the release's files."""

    def copy(name):
        source = STORE / name
        return Path((shutil.copytree if source.is_dir() else shutil.copy)(source, tmp_path / source.name))

    return copy


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_gives_its_recorded_outputs_also_when_saved_again(name, copy_of, tmp_path):
    folder = copy_of(f"checkpoints/{name}")
    assert outputs.of_checkpoint(folder) == approximately(RECORDED[name])
    hf_kgd.load(folder).save_pretrained(tmp_path / "again")
    assert outputs.of_checkpoint(tmp_path / "again") == approximately(RECORDED[name])


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_every_weight_of_a_checkpoint_finds_its_place(name, copy_of):
    family = {"skt": hf_kgd.SKTModel, "gnr": hf_kgd.GNRModel, "deeptype": hf_kgd.DeepTypeModel}[name.partition("-")[0]]
    folder = copy_of(f"checkpoints/{name}")
    model, report = transformers.AutoModel.from_pretrained(folder, trust_remote_code=False, output_loading_info=True)
    assert isinstance(model, family)
    assert {problem: keys for problem, keys in report.items() if keys} == {}


def test_a_knowledge_base_gives_its_candidates_and_types(copy_of):
    assert outputs.of_knowledge_base(copy_of("entities.kb")) == RECORDED["knowledge base"]


def test_a_knowledge_base_takes_more_entities(copy_of, tmp_path):
    kb, table = copy_of("entities.kb"), tmp_path / "more.csv"
    table.write_text("entity,aliases,types,count\nParis (scanner),Paris,Device,1\n")
    assert main(["kb", "add", str(kb), str(table)]) == 0
    before = RECORDED["knowledge base"]["candidates"]
    assert outputs.of_knowledge_base(kb)["candidates"] == before | {"Paris": [*before["Paris"], ["Paris (scanner)", 1]]}


def test_a_type_system_gives_its_labels(copy_of):
    assert outputs.of_type_system(copy_of("types.yaml"), copy_of("entities.kb")) == RECORDED["type system"]


def test_a_data_set_gives_its_rows_to_us_and_to_datasets(copy_of, tmp_path):
    folder = copy_of("data-set")
    assert outputs.of_data_set(folder) == RECORDED["data set"]
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert {split: rows.to_list() for split, rows in loaded.items()} == RECORDED["data set"]


def test_a_run_of_reproduce_is_reported_without_training_or_scoring(copy_of, monkeypatch, capsys):
    monkeypatch.chdir(copy_of("reproduce"))
    assert main([*outputs.REPRODUCE, "--rows"]) == 0
    printed, said = capsys.readouterr()
    figures = [cell for cell in RECORDED["run"].split(" | ") if "[" in cell]
    assert f"| SKT, `wow-skt-facbc95e53` | {' | '.join(figures)} |" in printed  # The row's settings have changed.
    assert "Training" not in said
    assert "Scoring" not in said


def test_the_model_of_a_run_scores_as_it_did():
    [scores] = STORE.glob("reproduce/runs/small/runs/*/scores-*.json")
    stored = json.loads(scores.read_text())
    source = str(STORE / "reproduce/data" / stored["source"])
    records = score_dialogues(hf_kgd.load(scores.with_name("model")), source, **stored["options"])
    assert records == approximately(stored["records"])


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_with_settings_that_the_release_would_ignore_has_a_higher_version(name, copy_of, tmp_path):
    folder, again = copy_of(f"checkpoints/{name}"), tmp_path / "again"
    transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False).save_pretrained(again)
    old, new = (json.loads((place / "config.json").read_text()) for place in (folder, again))
    assert (new["format_version"] > old["format_version"]) == bool(new.keys() - old.keys())
    (again / "config.json").write_text(json.dumps(new | {"format_version": new["format_version"] + 1}))
    with pytest.raises(ValueError, match=r"(?i)upgrade hf-kgd"):
        transformers.AutoConfig.from_pretrained(again, trust_remote_code=False)
