"""The README and the manual say what the product does."""

import argparse
import doctest
import io
import json
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path
from unittest.mock import Mock, patch
from urllib.parse import urlsplit

import pytest
import tiny_documents
from markdown_it import MarkdownIt

from hf_kgd import InputError, cli
from hf_kgd.assistant.files import SAMPLE
from hf_kgd.cli.train import find_recipe
from hf_kgd.experiments.definitions import find_table
from hf_kgd.training.common.recipes import Recipe
from hf_kgd.training.tasks import TASKS

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
CARDS = [*ROOT.glob("model_cards/*.md"), *ROOT.glob("dataset_scripts/*/README.md")]
RECIPES = [*ROOT.glob("recipes/**/*.yaml"), *ROOT.glob("src/hf_kgd/presets/*/finetune.yml")]
COMMANDS = {module.__name__.rpartition(".")[2]: module for module in cli._COMMANDS}


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands(script):
    """The arguments and standard input of each `hf-kgd` command."""
    pattern = r'(?m)^(?:\$ )?(?:echo "(.*)" \| )?(?:hf-kgd|accelerate .* hf_kgd.cli) +(.*)'
    lines = re.findall(pattern, script.replace("\\\n", ""))
    return [(shlex.split(line.partition(" < ")[0], comments=True), piped) for piped, line in lines]


def links(page):
    inlines = (child for token in tokens(page) for child in token.children or ())
    return [urlsplit(target) for child in inlines if (target := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    found = tokens(page)
    titles = (found[number + 1].content for number, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def parser_of(name):
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    COMMANDS[name].add_arguments(parser)
    return parser


def actions(parser):
    for action in parser._actions:
        yield action
        if isinstance(action, argparse._SubParsersAction):
            for subparser in action.choices.values():
                yield from actions(subparser)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in (link for link in links(page) if not link.scheme):
        target = page.parent / link.path if link.path else page
        assert target.exists() and (not link.fragment or link.fragment in anchors(target)), link.geturl()


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {ROOT / link.path for link in links(README)} == {README}


@pytest.fixture(scope="module")
def recipe_keys():
    """By model type, the keys that a run checks its recipe against, which is the first thing that it does."""
    keys = {}
    for model_type, task in TASKS.items():
        with patch.object(Recipe, "check_keys", side_effect=StopIteration) as check, pytest.raises(StopIteration):
            task.train(Recipe(find_recipe(f"{model_type}-paper")))
        [keys[model_type]] = check.call_args.args
    return keys


def check_command(arguments, recipe_keys):
    """`train` and `reproduce` take what argparse leaves over as recipe keys."""
    name, *arguments = arguments
    args, flags = parser_of(name).parse_known_args(arguments)
    if name == "train":
        recipe = Recipe(find_recipe("skt-paper" if args.recipe == "RECIPE" else args.recipe), flags)
    elif name == "reproduce" and args.table:
        paper, table = find_table(args.table)
        assert set(args.rows or ()) <= table.rows.keys(), arguments
        recipe = Recipe(find_recipe(f"{paper.model_type}-paper"), flags)
    else:
        assert flags == [], name
        return
    recipe.check_keys(recipe_keys[recipe.values["model_type"]])


def test_every_command_in_an_example_parses(recipe_keys, monkeypatch):
    monkeypatch.chdir(ROOT)
    scripts = [script for page in [*PAGES, *CARDS] for script in blocks(page, "sh", "console")]
    scripts += [re.sub(r"(?m)^# +`?|`:.*", "", read(recipe)) for recipe in RECIPES]  # Their comments show commands.
    examples = [arguments for script in scripts for arguments, _ in commands(script)]
    assert {name for name, *_ in examples} > {"chat", "train", "reproduce"}
    for arguments in examples:
        check_command(arguments, recipe_keys)


@pytest.mark.parametrize(
    "command",
    [
        "train skt-paper --epochs 3",
        "train qa --decoder_layers 2",
        "train recipes/absent.yaml",
        "reproduce skt-2 --glove vectors.txt",
        "reproduce skt-2 --rows absent",
        "reproduce skt-4",
        "export qa my-qa --seed 1",
    ],
)
def test_a_wrong_example_would_be_caught(command, recipe_keys):
    with pytest.raises((InputError, AssertionError)):
        check_command(command.split(), recipe_keys)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_line_page_has_each_flag_with_its_choices_and_default(name):
    section = re.search(rf"(?s)\n## {name}\n(.*?)(?=\n## |$)", read("docs/cli.md"))[1]
    rows = re.findall(r"(?m)^\| (`-.*?) \|(.*?)\|", section)
    shown = {flag: default.strip() for flags, default in rows for flag in re.findall(r"--?[\w-]+", flags)}
    real = [action for action in actions(parser_of(name)) if action.dest != "help"]
    assert shown.keys() == {flag for action in real for flag in action.option_strings}
    for action in real:
        assert all(re.search(rf"[` ]{choice}[` ]", section) for choice in action.choices or ()), action.dest
        if action.option_strings and action.nargs != 0 and action.default not in (None, argparse.SUPPRESS):
            assert shown[action.option_strings[0]] == f"`{action.default}`"


def test_the_formats_page_has_each_version():
    homes = {
        "SKT checkpoint": "models.skt.configuration_skt",
        "GNR checkpoint": "models.gnr.configuration_gnr",
        "DeepType checkpoint": "models.deeptype.configuration_deeptype",
        "ONNX folder": "presets.onnx_folder",
        "knowledge base": "models.deeptype.knowledge_base",
        "type system": "models.deeptype.type_system",
        "data set": "data.builders.base",
        "index": "assistant.indexing.store",
        "run of `reproduce`": "experiments.runner",
        "collected ratings": "experiments.ratings.collected",
        "unrated chats": "serving.ratings.open_chats",
    }
    versions = {name: str(import_module(f"hf_kgd.{home}").FORMAT_VERSION) for name, home in homes.items()}
    [versions["the page's talk"]] = re.findall(r"VERSION = (\d+);", read("src/hf_kgd/serving/page/scripts/memory.js"))
    assert dict(re.findall(r"(?m)^\| ([^|]+) \| (\d+) \|", read("docs/formats.md"))) == versions


@pytest.fixture
def run(monkeypatch, capsys):
    def output(arguments, typed):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        assert cli.main(arguments) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return output


@pytest.mark.hub
def test_the_demo_starts_as_the_readme_shows(run):
    lines, arguments = re.search(r"(?s)printf '%s\\n' (.*?)\| \S+hf-kgd (.*?)\n", read("Makefile")).groups()
    transcript = run(arguments.split(), "\n".join(shlex.split(lines.replace("\\\n", ""))))
    [shown] = blocks(README, "console")
    assert transcript.replace(str(SAMPLE.parent), "...")[: len(shown)] == shown


@pytest.mark.hub
def test_the_python_example_gives_what_it_shows():
    [session] = blocks(README, "pycon")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "README", None, 0))
    assert attempted and not failed


@pytest.mark.hub
def test_the_readme_s_commands_run_on_a_user_s_files(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hf_kgd.assistant.indexing.location.cache_folder", lambda: tmp_path)
    server = Mock(side_effect=lambda host, _: host.shared.assistant.result())  # The page has tests of its own.
    monkeypatch.setattr("hf_kgd.serving.api.app.serve", server)
    replies = []  # The real MCP server would keep this process's standard output.
    agent = Mock(side_effect=lambda open_assistant, _: replies.append(open_assistant().search("When does it freeze?")))
    monkeypatch.setattr("hf_kgd.serving.mcp_server.serve_on_stdio", agent)
    fact = "Greta Holm built the mill in 1902."
    row = {"question": "Who built it?", "context": fact, "answers": {"text": ["Greta Holm"], "answer_start": [0]}}
    Path("notes").mkdir()
    Path("notes/river.md").write_text("# The river\n\nThe river freezes in January.\n")
    Path("report.pdf").write_bytes(tiny_documents.pdf(tiny_documents.lines(fact)))
    Path("questions.jsonl").write_text(json.dumps(row))

    said = {
        name: run([name, *arguments, *["--port", "0"] * (name == "serve")], piped or "Who built the mill?")
        for (name, *arguments), piped in commands("".join(blocks(README, "sh")))
    }

    assert "answer: Greta Holm\n     source: report.pdf, page 1" in said["chat"]
    server.assert_called_once()
    assert "freezes in January" in replies[0][0]["text"]
    assert said["ask"].startswith("Greta Holm\n")
    assert "animal" in said["link"]
    assert "skt-2" in said["reproduce"]
    assert Path("my-qa/model.safetensors").exists() and Path("my-linker/modeling_deeptype.py").exists()


@pytest.mark.hub
@pytest.mark.parametrize("page", ["docs/qa.md", "docs/linking.md"])
def test_a_model_s_page_shows_the_real_output(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SAMPLE.parent, "src/hf_kgd/assistant")
    session = "".join(blocks(page, "console"))
    for text, file in re.findall(r"(?m)^\$ printf '(.*)' > (.*)", session):
        Path(file).write_text(text.replace("\\n", "\n"))
    assert commands(session)
    assert "".join(run(*command) for command in commands(session)) == re.sub(r"(?m)^\$ .*\n", "", session)
