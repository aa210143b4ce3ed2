import ast
import json

import pytest
import tiny_deeptype
import tiny_gnr
import tiny_skt
import yaml
from stand_in_hub import TOKEN, StandInHub

PUSH = """
import sys
import hf_kgd
from hf_kgd.cli import main
from hf_kgd.metrics import push_to_hub
folder, skt, *metrics = sys.argv[1:]
for kind in "skt", "gnr", "deeptype":
    assert main(["train", f"{folder}/{kind}.yaml", "--push_to_hub", "--hub_model_id", kind]) == 0
assert main(["export", f"{folder}/gnr", f"{folder}/copy", "--push-to-hub", "exported", "--private"]) == 0
hf_kgd.load(skt).push_to_hub("from-pipeline")
for name in metrics:
    push_to_hub(name, name.replace("_", "-"))
"""
RUN_CARDS = """
import re
from huggingface_hub import ModelCard
from transformers import AutoModel, AutoProcessor
for name in sys.argv[1:]:
    exec(re.search(r"(?s)```python(.*?)```", ModelCard.load(name).text)[1])
parts = [auto.from_pretrained("ada/from-pipeline", trust_remote_code=True) for auto in (AutoModel, AutoProcessor)]
print([type(part).__name__ for part in parts])
"""
RUN_METRICS = """
import json
import evaluate
for name, (predictions, references) in json.loads(sys.argv[1]).items():
    metric = evaluate.load("ada/" + name.replace("_", "-"))
    print(json.dumps(metric.compute(predictions=predictions, references=references)))
"""
METRICS = {
    "unigram_f1": (["red fox"], ["red owl"]),
    "bigram_f1": (["red fox runs"], [["red fox sleeps"]]),
    "selection_accuracy": ([0, 1], [[0], [2]]),
    "linking_accuracy": (["Puma", None], ["Puma", "Lynx"]),
    "squad": ({"1": "Ada"}, [{"id": key, "answers": {"text": ["Ada"], "answer_start": [0]}} for key in "12"]),
}


@pytest.fixture(scope="module")
def hub(tmp_path_factory, skt_parts, skt_checkpoint, gnr_parts):
    """A Hub that holds a run of each model type, an export, a pipeline and the metrics."""
    folder = tmp_path_factory.mktemp("uploads")
    (folder / "types.yaml").write_text(yaml.safe_dump(tiny_deeptype.SYSTEM))
    linker = {"encoder": tiny_deeptype.save_encoder(folder / "encoder"), "type_system": str(folder / "types.yaml")}
    linker |= {"kb": str(tiny_deeptype.write_world(folder / "world.kb")), "lora_rank": 2, "save_steps": 1}
    runs = {
        "skt": ({"encoder": skt_parts["encoder"], "decoder_layers": 1}, tiny_skt.random_rows(4)),
        "gnr": (dict(zip(("encoder", "reranker"), gnr_parts, strict=True)), tiny_gnr.make_rows(4)),
        "deeptype": (linker, tiny_deeptype.make_rows(8)),
    }
    for kind, (recipe, rows) in runs.items():
        data = str(tiny_skt.write_rows(folder / f"{kind}.jsonl", rows))
        recipe |= {"model_type": kind, "train_data": data, "validation_data": data, "max_steps": 2}
        (folder / f"{kind}.yaml").write_text(yaml.safe_dump({**recipe, "output_dir": str(folder / kind)}))
    with StandInHub(folder) as hub:
        result = hub.run("-c", PUSH, folder, skt_checkpoint, *METRICS)
        assert result.returncode == 0, result.stderr
        yield hub


def test_each_card_s_usage_runs_by_hub_id_without_hf_kgd(hub):
    assert hub.repos["model", "ada/exported"].private
    printed = hub.run_without_hf_kgd(RUN_CARDS, "ada/skt", "ada/gnr", "ada/exported", "ada/deeptype", token=TOKEN)
    reply, answer, exported_answer, [link], classes = map(ast.literal_eval, printed.splitlines())
    assert reply["knowledge_index"] in (-1, 0, 1)
    assert answer == exported_answer and answer["answer"] in "Ada Voss built the tower in 1887."
    assert link["entity"].startswith("Jaguar (")
    assert classes == ["SKTModel", "SKTProcessor"]


def test_an_upload_holds_no_pickle_and_no_adapter(hub):
    for kind in "skt", "gnr", "deeptype":
        assert not [name for name in hub.files("model", f"ada/{kind}") if name.endswith(".bin") or "adapter" in name]


def test_metrics_load_by_hub_id_without_hf_kgd(hub):
    printed = hub.run_without_hf_kgd(RUN_METRICS, json.dumps(METRICS))
    assert [set(json.loads(line).values()) for line in printed.splitlines()] == [{50.0}] * len(METRICS)


def test_a_missing_token_stops_a_run_before_it_trains(hub):
    command = "train", hub.home / "gnr.yaml", "--push_to_hub", "--output_dir", hub.home / "unsent"
    result = hub.run("-m", "hf_kgd.cli", *command, token=None)
    assert result.returncode == 1 and "needs a Hub token" in result.stderr.splitlines()[-1]
    assert not (hub.home / "unsent/config.json").exists()
