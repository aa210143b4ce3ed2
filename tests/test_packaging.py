"""The wheel. An editable install, which the other tests use, finds files that a wheel may lack."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd, line=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, input=line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy without the checkout's build folder and egg-info, whose old lists of files a build would trust."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "src/hf_kgd", folder / "src/hf_kgd", ignore=shutil.ignore_patterns("__pycache__", "*.lock"))
    for name in ("LICENSE", "README.md", "pyproject.toml", "setup.cfg"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(project):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=project)
    [wheel] = project.glob("dist/*.whl")
    return wheel


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The `bin` folder of a new environment that has the wheel's code, and borrows the libraries of this one."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel, cwd=home)
    [packages] = home.glob("lib/*/site-packages")
    # Python does not read the .pth files of a folder that is added this way, so the editable install stays out.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    assert Path(run(python, "-c", "import hf_kgd; print(hf_kgd.__file__)", cwd=home)).is_relative_to(packages)
    return python.parent


def test_the_wheel_holds_every_file_of_the_package(project, wheel):
    files = {file.relative_to(project / "src") for file in project.glob("src/hf_kgd/**/[!.]*") if file.is_file()}
    with ZipFile(wheel) as archive:
        assert files - set(map(Path, archive.namelist())) == set(), "Add them to package_data in setup.cfg."


@pytest.mark.hub
def test_the_installed_wheel_chats_about_its_sample(installed, tmp_path):
    reply = run(installed / "hf-kgd", "chat", "--json", line="Who built the Skerrow Lighthouse?\n", cwd=tmp_path)
    [source] = json.loads(reply)["sources"]
    assert "Ada Voss" in source["text"]
    assert Path(source["path"]).is_relative_to(installed.parent)


@pytest.mark.hub
def test_the_installed_wheel_answers_a_question(installed, tmp_path):
    (tmp_path / "mill.txt").write_text("The mill stands by the river. Greta Holm built it in 1902.")
    answer = run(installed / "hf-kgd", "ask", "Who built the mill?", "mill.txt", "--json", cwd=tmp_path)
    assert json.loads(answer)["answer"] == "Greta Holm"


@pytest.mark.hub
def test_the_installed_wheel_links_to_its_sample_of_entities(installed, tmp_path):
    mentions = run(installed / "hf-kgd", "link", "-", "--json", line="She rewrote the parser in Python.", cwd=tmp_path)
    assert [mention["entity"] for mention in json.loads(mentions)] == ["Python (programming language)"]
