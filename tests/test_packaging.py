"""The wheel. An editable install, which the other tests use, finds files that a wheel may lack."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from configparser import ConfigParser
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
import yaml
from tiny_deeptype import SYSTEM, make_rows, write_world
from tiny_skt import write_rows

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


def test_every_imported_library_is_declared_and_pinned():
    def names(requirements):
        return {name.lower().replace("_", "-") for name in re.findall(r"(?m)^\w[\w-]*", requirements)}

    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    extras = dict(setup["options.extras_require"])
    development = extras.pop("dev")
    declared = names("\n".join([setup["options"]["install_requires"], *extras.values()]))
    assert declared | names(development) == names((ROOT / "constraints.txt").read_text(encoding="utf-8"))
    nodes = [node for file in ROOT.glob("src/hf_kgd/**/*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    libraries = {module.partition(".")[0] for module in modules} - {"hf_kgd", *sys.stdlib_module_names}
    providers = packages_distributions()
    assert [library for library in libraries if not names("\n".join(providers[library])) & declared] == []


def test_the_installed_wheel_trains_a_papers_recipe_by_its_name(installed, tmp_path):
    usage = run(installed / "hf-kgd", "train", "--help", cwd=tmp_path)
    assert "(deeptype-paper,gnr-paper,skt-paper)" in "".join(usage.split())  # wherever its lines break
    write_world(tmp_path / "world.kb")
    (tmp_path / "types.yaml").write_text(yaml.safe_dump(SYSTEM))
    write_rows(tmp_path / "rows.jsonl", make_rows(4))
    flags = "--kb world.kb --type_system types.yaml --train_data rows.jsonl --validation_data rows.jsonl"
    flags += " --vocab_size 50 --max_steps 1 --use_cpu"
    run(installed / "hf-kgd", "train", "deeptype-paper", *flags.split(), cwd=tmp_path)
    assert json.loads((tmp_path / "runs/deeptype-paper/config.json").read_text())["model_type"] == "deeptype"


@pytest.mark.hub
def test_the_installed_wheel_chats_about_its_sample(installed, tmp_path):
    reply = run(installed / "hf-kgd", "chat", "--json", line="Who built the Skerrow Lighthouse?\n", cwd=tmp_path)
    [source] = json.loads(reply)["sources"]
    assert "Ada Voss" in source["text"]
    assert Path(source["path"]).is_relative_to(installed.parent)


@pytest.mark.hub
def test_the_installed_wheel_answers_a_question_and_links_to_its_sample_of_entities(installed, tmp_path):
    (tmp_path / "mill.txt").write_text("The mill stands by the river. Greta Holm built it in 1902.")
    commands = [["ask", "Who built the mill?", "mill.txt", "--json"], ["link", "-", "--json"]]
    script = f"from hf_kgd.cli import main; assert [main(command) for command in {commands}] == [0, 0]"  # one start
    said = run(installed / "python", "-c", script, line="She rewrote the parser in Python.", cwd=tmp_path)
    answer, mentions = map(json.loads, said.splitlines())
    assert answer["answer"] == "Greta Holm"
    assert [mention["entity"] for mention in mentions] == ["Python (programming language)"]
