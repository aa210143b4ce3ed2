import pytest

import hf_kgd


@pytest.fixture(scope="session")
def pipe(skt_checkpoint):
    return hf_kgd.load(skt_checkpoint)


@pytest.fixture
def about(pipe, tmp_path):
    """An assistant over one more file. Its untrained models are sure of nothing, so it has no threshold."""

    def about(text, name="a.md", **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        defaults = {"model": pipe, "reader": None, "cache": False, "min_confidence": 0}
        return hf_kgd.Assistant(tmp_path, **defaults | options)

    return about
