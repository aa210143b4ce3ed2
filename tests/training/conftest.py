import gc

import pytest


@pytest.fixture(scope="session")
def recipes(tmp_path_factory):
    from tiny_runs import write_recipes

    gc.freeze()  # Each run collects garbage, and walking all imported modules would take longer than its steps.
    return write_recipes(tmp_path_factory.mktemp("recipes"))
