import errno
import re
from pathlib import Path

import httpx2
import pytest
import torch
from huggingface_hub import constants, errors

import hf_kgd
from hf_kgd.data import hub_downloads
from hf_kgd.data.swaps.ner import NerFinder
from hf_kgd.data.swaps.swapper import DEFAULT_NER_MODEL
from hf_kgd.presets.devices import check_device
from hf_kgd.presets.downloads import fetch, pinned_commits
from hf_kgd.presets.manifests import PRESETS, read_manifest

PACKAGE = Path(hf_kgd.__file__).parent


@pytest.fixture
def downloads(monkeypatch, skt_checkpoint):
    """The calls to the Hub's client, each of which yields a tiny checkpoint."""
    calls = []

    def download(name, **options):
        calls.append({"name": name, **options})
        return str(skt_checkpoint)

    monkeypatch.setattr(hub_downloads, "snapshot_download", download)
    return calls


@pytest.mark.parametrize("preset", PRESETS)
def test_every_part_of_a_preset_is_pinned_and_the_presets_agree(preset):
    manifest = read_manifest(preset)
    assert manifest["revisions"] == {name: pinned_commits()[name] for name in manifest["parts"].values()}
    assert all(re.fullmatch("[0-9a-f]{40}", commit) for commit in manifest["revisions"].values())


def test_every_model_that_a_shipped_recipe_or_table_names_is_pinned():
    text = "".join(file.read_text(encoding="utf-8") for file in PACKAGE.rglob("*.y*ml"))
    names = set(re.findall(r"\b(?:encoder|reranker|generator|embeddings): ([\w.-]+/[\w.-]+)$", text, re.MULTILINE))
    assert names and names <= pinned_commits().keys()


def test_a_pinned_id_gets_its_commit_unless_it_names_a_revision(downloads):
    name = read_manifest("qa")["parts"]["encoder"]
    for written in name, f"{name}@main", "ada/own":
        fetch(written)
    NerFinder(DEFAULT_NER_MODEL)
    commits = pinned_commits()
    assert [call["revision"] for call in downloads] == [commits[name], "main", None, commits[DEFAULT_NER_MODEL]]


def test_load_passes_on_the_hubs_arguments(downloads):
    options = {"revision": "refs/pr/2", "token": "hf_mine", "cache_dir": "cache", "local_files_only": True}
    hf_kgd.load("ada/own", **options)
    hf_kgd.load("ada/own@refs/pr/2")
    assert downloads[0].items() >= {"name": "ada/own", **options}.items()
    assert (downloads[1]["name"], downloads[1]["revision"]) == ("ada/own", "refs/pr/2")


@pytest.mark.parametrize(("model", "message"), [("qa", "a preset"), (".", "a folder"), ("ada/own@v1", "one revision")])
def test_a_revision_without_meaning_is_refused(model, message):
    with pytest.raises(hf_kgd.InputError, match=message):
        hf_kgd.load(model, revision="v2")


def answering(status, code=None):
    return lambda request: httpx2.Response(status, headers={"X-Error-Code": code} if code else {})


def raising(error):
    def handle(request):
        raise error

    return handle


@pytest.mark.parametrize(
    ("hub", "message"),
    [
        (answering(404, "RepoNotFound"), "no folder or public repository has that name"),
        (answering(403, "GatedRepo"), "it is gated"),
        (answering(404, "RevisionNotFound"), "it has no revision v9"),
        (answering(403), "answered 403.*your token"),
        (answering(503), "answered 503.*later"),
        (raising(httpx2.ConnectError("Name or service not known")), "connection failed .Name or service not known"),
        (raising(httpx2.ConnectError("[SSL: CERTIFICATE_VERIFY_FAILED]")), "SSL_CERT_FILE"),
        (raising(httpx2.ProxyError("407 Proxy Authentication Required")), "the proxy refused.*407"),
        (raising(OSError(errno.ENOSPC, "full")), "no space left on device.*HF_HOME"),
        (raising(errors.OfflineModeIsEnabled("offline")), "HF_HUB_OFFLINE is set"),
    ],
)
def test_a_failed_download_keeps_its_cause(monkeypatch, tmp_path, hub, message):
    """The Hub's own client runs, on a transport that opens no socket."""
    client = httpx2.Client(transport=httpx2.MockTransport(hub))
    monkeypatch.setattr("huggingface_hub.utils._http._GLOBAL_CLIENT", client)
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda seconds: None)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with pytest.raises(
        hf_kgd.InputError, match=f"^(ada/own could not be downloaded|Cannot write .*): .*{message}"
    ) as failure:
        hf_kgd.load("ada/own", revision="v9", cache_dir=tmp_path, token=False)
    assert failure.value.__cause__ is not None
    assert "\n" not in str(failure.value)


def test_local_files_only_names_the_cache_that_lacks_a_presets_part(tmp_path):
    with pytest.raises(hf_kgd.InputError, match=f"not in {re.escape(str(tmp_path))}, and local_files_only"):
        hf_kgd.load("linker", cache_dir=tmp_path, local_files_only=True)


@pytest.mark.parametrize(
    ("device", "message"),
    [("gpu", "not the name of a device"), ("", "not the name"), ("cuda:99", "cannot be used"), ("meta", "no weights")],
)
def test_a_bad_device_is_refused_before_any_download(downloads, device, message):
    with pytest.raises(hf_kgd.InputError, match=f"{message}.*Name cpu"):
        hf_kgd.load("ada/own", device=device)
    assert not downloads


def test_the_choices_are_the_devices_that_the_machine_has(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda check_available: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 2)
    with pytest.raises(hf_kgd.InputError, match="Name cpu or cuda:0 or cuda:1,"):
        check_device("cdua")
