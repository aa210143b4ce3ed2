import json

import pytest
import torch
from simulated_systems import disk_with_room_for, windows_file_rules
from tiny_skt import build

import hf_kgd
from hf_kgd.data import hub_downloads
from hf_kgd.presets import merging
from hf_kgd.presets.weights import save_trained_weights


@pytest.fixture
def preset(skt_parts, tmp_path, monkeypatch):
    """A tiny preset whose parts come from a stand-in for the Hub."""
    model, _ = build(skt_parts)
    model.requires_grad_(False).selector.requires_grad_(True)
    torch.nn.init.constant_(model.selector.prior.weight, 0.5)
    save_trained_weights(model, tmp_path / "tiny/selector.safetensors")
    manifest = {"model_type": "skt", "parts": {"encoder": "owner/encoder"}, "config": {"decoder_layers": 1}}
    manifest |= {"revisions": {"owner/encoder": "a" * 40}}
    manifest |= {"processor_parts": ["encoder"], "processor": {}, "generation": {"max_new_tokens": 3}}
    (tmp_path / "tiny/preset.json").write_text(json.dumps(manifest))
    monkeypatch.setitem(merging.PRESETS, "tiny", tmp_path / "tiny")
    monkeypatch.setenv("HF_KGD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub_downloads, "snapshot_download", lambda name, **_: skt_parts["encoder"])
    return tmp_path / "cache"


def fail_with(error):
    def fail(*args, **kwargs):
        raise error

    return fail


def test_a_preset_is_merged_once_and_then_needs_no_network(preset, monkeypatch):
    hf_kgd.load("tiny")
    monkeypatch.setattr(hub_downloads, "snapshot_download", fail_with(ConnectionError("offline")))
    model = hf_kgd.load("tiny").model
    assert model.selector.prior.weight.unique().tolist() == [0.5]
    assert model.generation_config.max_new_tokens == 3


def test_a_failed_download_names_the_model(preset, monkeypatch):
    monkeypatch.setattr(hub_downloads, "snapshot_download", fail_with(ConnectionError("reset by peer")))
    with pytest.raises(hf_kgd.InputError, match=r"owner/encoder could not be downloaded: .*reset by peer"):
        hf_kgd.load("tiny")
    assert [path for path in preset.iterdir() if path.is_dir()] == []


def test_an_interrupted_merge_leaves_nothing_and_the_next_one_works(preset, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(hf_kgd.SKTProcessor, "save_pretrained", fail_with(KeyboardInterrupt()))
        hf_kgd.load("tiny")
    assert [path for path in preset.iterdir() if path.is_dir()] == []
    assert isinstance(hf_kgd.load("tiny"), hf_kgd.SKTPipeline)


def test_a_checkpoint_from_a_later_format_is_refused(preset):
    config = merging.merged_checkpoint("tiny") / "config.json"
    config.write_text(json.dumps({**json.loads(config.read_text()), "format_version": 99}))
    with pytest.raises(hf_kgd.InputError, match="Upgrade hf-kgd"):
        hf_kgd.load("tiny")


def test_a_presets_parts_come_from_their_pinned_commits_and_a_new_pin_is_merged_anew(preset, skt_parts, monkeypatch):
    revisions = []

    def download(name, revision, **options):
        revisions.append(revision)
        return skt_parts["encoder"]

    monkeypatch.setattr(hub_downloads, "snapshot_download", download)
    first = merging.merged_checkpoint("tiny")
    manifest = merging.PRESETS["tiny"] / "preset.json"
    manifest.write_text(manifest.read_text().replace("a" * 40, "b" * 40))
    assert merging.merged_checkpoint("tiny") != first
    assert revisions == ["a" * 40, "b" * 40]


def test_with_a_cache_dir_a_preset_writes_nowhere_else(preset, tmp_path):
    pipe = hf_kgd.load("tiny", cache_dir=tmp_path / "mine")
    assert pipe.model.name_or_path.startswith(str(tmp_path / "mine"))
    assert not preset.exists()


def test_a_full_disk_names_the_cache_and_leaves_no_checkpoint(preset, capsys):
    with pytest.raises(hf_kgd.InputError, match=r"Cannot write .*cache: .*HF_KGD_CACHE"), disk_with_room_for(20_000):
        hf_kgd.load("tiny")
    assert [path for path in preset.glob("*") if path.is_dir()] == []
    with windows_file_rules():
        assert isinstance(hf_kgd.load("tiny"), hf_kgd.SKTPipeline)
