import shutil

import pytest
from safetensors import safe_open
from tiny_skt import build

import hf_kgd
from hf_kgd.assistant.loading import load_models
from hf_kgd.assistant.networks import Encoder
from hf_kgd.data import hub_downloads
from hf_kgd.presets.manifests import PRESETS, read_manifest


@pytest.fixture
def downloads(skt_parts, tmp_path, monkeypatch):
    """Lists what is downloaded from a stand-in for the Hub, where the preset's parts are tiny."""
    roles, downloaded = {name: role for role, name in read_manifest("dialogue")["parts"].items()}, []

    def snapshot_download(name, revision, **_):
        downloaded.append((roles[name], revision == read_manifest("dialogue")["revisions"][name]))
        return shutil.copytree(skt_parts[roles[name]], tmp_path / "hub" / roles[name])

    monkeypatch.setenv("HF_KGD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub_downloads, "snapshot_download", snapshot_download)
    return downloaded


def test_the_preset_trains_neither_its_encoder_nor_its_reranker():
    for file in PRESETS["dialogue"].glob("*.safetensors"):
        with safe_open(file, "pt") as weights:
            assert not {name.partition(".")[0] for name in weights.keys()} & {"encoder", "reranker"}  # noqa: SIM118


def test_the_defaults_download_no_generator_and_then_nothing(downloads, tmp_path):
    first = hf_kgd.Assistant(reader=None).reply("Who built it?")
    shutil.rmtree(tmp_path / "hub")
    assert hf_kgd.Assistant(reader=None).reply("Who built it?") == first
    assert downloads == [("encoder", True), ("reranker", True)]


def test_the_backbones_reply_as_the_whole_model_does(downloads, skt_parts, tmp_path):
    model, processor = build(skt_parts, "options")
    model.config.normalize_vectors = read_manifest("dialogue")["config"]["normalize_vectors"]
    for part in (model, processor):
        part.save_pretrained(tmp_path / "whole")
    models = hf_kgd.load(tmp_path / "whole"), load_models(reader=None)["model"]
    whole, parts = (hf_kgd.Assistant(model=own, reader=None).reply("Who built it?") for own in models)
    assert parts["sources"] == whole["sources"] and parts["confidence"] == pytest.approx(whole["confidence"])
    assert len({Encoder(own).fingerprint for own in models}) == 1


def test_the_backbones_cannot_word_a_reply(downloads):
    with pytest.raises(hf_kgd.InputError, match="without its generator"):
        hf_kgd.Assistant(**load_models(reader=None), generate=True)


def test_damaged_backbones_are_named_with_the_mend(downloads, tmp_path):
    load_models(reader=None)
    [weights] = (tmp_path / "cache").glob("*/reranker/*.safetensors")
    weights.write_bytes(weights.read_bytes()[:100])
    with pytest.raises(hf_kgd.InputError, match=r"backbones-\w+ cannot be loaded.*Delete it"):
        load_models(reader=None)
