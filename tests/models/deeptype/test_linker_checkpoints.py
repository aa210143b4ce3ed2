import json
import os
import subprocess
import sys

import pytest
from tiny_deeptype import declining, make_row, trained

import hf_kgd

ROW = make_row("Animal", "Jaguar")
WITHOUT_HF_KGD = """
import json, sys
sys.modules["hf_kgd"] = None
from transformers import AutoModel, AutoProcessor, pipeline
row, folders = json.loads(sys.argv[1]), sys.argv[2:]
for folder in folders:
    pipeline(model=folder, trust_remote_code=True).save_pretrained(folder + "-again")
    pipe = pipeline("entity-linking", model=folder + "-again", trust_remote_code=True)
    other = pipeline(model=folder, trust_remote_code=True, kb=folder + "-again/knowledge_base.kb")
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(folder, trust_remote_code=True)
    [by_hand] = processor.decode(processor.prepare([row]), model(**processor(row)))
    print(json.dumps([pipe(row["text"]), other(row), by_hand]))
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """Each classifier's folder, and the results that it gave before it was saved."""
    results = {}
    for pipe in trained("bilstm", tmp_path_factory), declining(tmp_path_factory):
        folder = str(tmp_path_factory.mktemp("saved") / "linker")
        pipe.save_pretrained(folder)
        results[folder] = [{**result, "score": pytest.approx(result["score"], abs=1e-5)} for result in pipe(ROW)]
    return results


def test_a_checkpoint_loads_with_the_installed_code_and_can_be_saved_over_itself(saved):
    for folder, results in saved.items():
        hf_kgd.load(folder, device="cpu").processor.save_pretrained(folder)
        assert hf_kgd.load(folder, device="cpu")(ROW) == results


def test_a_checkpoint_runs_and_saves_itself_where_hf_kgd_is_not_installed(saved, tmp_path):
    environment = {**os.environ, "HF_MODULES_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-c", WITHOUT_HF_KGD, json.dumps(ROW), *saved]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stderr
    assert list(map(json.loads, result.stdout.splitlines())) == [[results] * 3 for results in saved.values()]
