import json
import os
import subprocess
import sys

import pytest
from tiny_gnr import QUESTION, STORY, make_pipeline, make_preset_like
from transformers import AutoModelForQuestionAnswering

import hf_kgd

WITHOUT_HF_KGD = """
import json, sys
sys.modules["hf_kgd"] = None
from transformers import AutoModelForQuestionAnswering, AutoProcessor, pipeline
question, context, *folders = sys.argv[1:]
for folder in folders:
    pipeline(model=folder, trust_remote_code=True).save_pretrained(folder + "-again")
    pipe = pipeline("question-answering", model=folder + "-again", trust_remote_code=True)
    model = AutoModelForQuestionAnswering.from_pretrained(folder, trust_remote_code=True)
    processor = AutoProcessor.from_pretrained(folder, trust_remote_code=True)
    inputs = processor(question, context)
    [[by_hand]] = processor.decode_answers(inputs["queries"], model(**inputs))
    print(json.dumps([pipe(question=question, context=context), by_hand]))
"""


@pytest.fixture(scope="module")
def saved(gnr_parts, tmp_path_factory):
    """Each reader's folder, and the answer that it gave before it was saved."""
    answers = {}
    for pipe in make_pipeline("bilstm", gnr_parts), make_preset_like(gnr_parts):
        folder = str(tmp_path_factory.mktemp("saved") / pipe.model.config.reader)
        pipe.save_pretrained(folder)
        answers[folder] = pytest.approx(pipe(QUESTION, STORY), abs=1e-6)
    return answers


def test_a_checkpoint_loads_with_the_installed_code(saved):
    for folder, answer in saved.items():
        assert hf_kgd.load(folder, device="cpu")(QUESTION, STORY) == answer
        assert isinstance(AutoModelForQuestionAnswering.from_pretrained(folder), hf_kgd.GNRModel)


def test_a_checkpoint_runs_and_saves_itself_where_hf_kgd_is_not_installed(saved, tmp_path):
    environment = {**os.environ, "HF_MODULES_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-c", WITHOUT_HF_KGD, QUESTION, STORY, *saved]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stderr
    assert list(map(json.loads, result.stdout.splitlines())) == [[answer, answer] for answer in saved.values()]
