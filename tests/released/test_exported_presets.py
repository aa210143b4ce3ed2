"""The presets that f3d8878 exported are too large to commit, so its code, from git's history, exports them again."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from released import outputs

pytestmark = pytest.mark.hub

RELEASE = "f3d8878"
PRESETS = ["dialogue", "qa", "linker"]
HERE = Path(__file__).parent
# One process for all three, since starting torch costs more than an export.
EXPORT = """
import json, pathlib, shutil, sys
import hf_kgd, outputs
from hf_kgd.cli import main

assert pathlib.Path(hf_kgd.__file__).is_relative_to(pathlib.Path.cwd()), "This is not the release's code."
for preset in sys.argv[1:]:
    assert main(["export", preset, f"exported/{preset}"]) == 0
    shutil.rmtree("cache")
    pathlib.Path(f"{preset}.json").write_text(json.dumps(outputs.of_checkpoint(f"exported/{preset}")))
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder with the release's exports, and the outputs that it got from each."""
    command = ["git", "-C", HERE.parents[1], "archive", RELEASE, "src"]
    if not shutil.which("git") or (archive := subprocess.run(command, capture_output=True)).returncode:
        pytest.skip(f"needs git, and commit {RELEASE} in this clone's history")
    folder = tmp_path_factory.mktemp("release").resolve()
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    environment = {
        "PYTHONPATH": os.pathsep.join([str(folder / "src"), str(HERE)]),
        "HF_KGD_CACHE": str(folder / "cache"),
    }
    subprocess.run([sys.executable, "-c", EXPORT, *PRESETS], cwd=folder, env=os.environ | environment, check=True)
    yield folder
    shutil.rmtree(folder)  # It is a gigabyte, and pytest keeps the folders of its last runs.


@pytest.mark.parametrize("preset", PRESETS)
def test_an_exported_preset_gives_the_outputs_that_the_release_got(preset, release):
    recorded = json.loads((release / f"{preset}.json").read_text())
    assert outputs.of_checkpoint(release / "exported" / preset) == outputs.approximately(recorded)
