import gc
import os
import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """Workers must collect the same names, and an archive's bytes hold the time. Long texts would bury a report."""
    return argname if isinstance(val, bytes) or (isinstance(val, str) and len(val) > 200) else None


def pytest_collection_finish():
    """Each training run collects garbage, and walking all imported modules would take longer than its steps."""
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("hub") and os.environ.get("HF_KGD_TEST_HUB") != "1":
        pytest.skip("needs public models from the Hub: set HF_KGD_TEST_HUB=1")
    if item.get_closest_marker("real_data") and not os.environ.get("HF_KGD_DATA"):
        pytest.skip("needs the public data sets: set HF_KGD_DATA to their folder")
    if item.get_closest_marker("browser") and not shutil.which("chromium"):
        pytest.skip("needs a browser: install Chromium, so that `chromium` is on PATH")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def data_folder():
    return Path(os.environ["HF_KGD_DATA"])


@pytest.fixture(scope="session")
def skt_parts(tmp_path_factory):
    """Folders of a tiny encoder, reranker and generator."""
    from tiny_skt import save_parts

    return save_parts(tmp_path_factory.mktemp("parts"))


@pytest.fixture(scope="session")
def skt_checkpoint(skt_parts, tmp_path_factory):
    """A tiny untrained SKT with every option on."""
    from tiny_skt import build

    folder = tmp_path_factory.mktemp("skt")
    for part in build(skt_parts, "options"):
        part.save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def gnr_parts(tmp_path_factory):
    """Folders of a tiny extractive encoder and a tiny reranker."""
    from tiny_gnr import save_parts

    return save_parts(tmp_path_factory.mktemp("parts"))


@pytest.fixture(scope="session")
def ner_model(tmp_path_factory):
    """The folder of a tiny model that knows a few names."""
    from tiny_ner import save_ner

    return save_ner(tmp_path_factory.mktemp("ner"))
