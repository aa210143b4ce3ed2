"""The README and the manual say what the product does."""

import argparse
import doctest
import io
import json
import re
import shlex
from importlib import import_module
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
import tiny_documents
from markdown_it import MarkdownIt

from hf_kgd import cli
from hf_kgd.assistant.assistant import SAMPLE

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = {module.__name__.rpartition(".")[2]: module for module in cli._COMMANDS}


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def blocks(page, *languages):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands(script):
    """The arguments and standard input of each `hf-kgd` command."""
    lines = re.findall(r'(?m)^(?:\$ )?(?:echo "(.*)" \| )?hf-kgd (.*)', script.replace("\\\n", ""))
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


def test_every_command_in_an_example_parses():
    scripts = [script for page in PAGES for script in blocks(page, "sh", "console")]
    for (name, *arguments), _ in commands("".join(scripts)):
        args, unknown = parser_of(name).parse_known_args(arguments)
        assert not unknown or "flags" in args, (name, unknown)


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
        "knowledge base": "models.deeptype.knowledge_base",
        "type system": "models.deeptype.type_system",
        "data set": "data.builders.base",
        "index": "assistant.indexing.store",
        "run of `reproduce`": "experiments.runner",
    }
    versions = {name: str(import_module(f"hf_kgd.{home}").FORMAT_VERSION) for name, home in homes.items()}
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
    monkeypatch.setattr("hf_kgd.assistant.indexing.cache.cache_folder", lambda: tmp_path)
    monkeypatch.setattr("hf_kgd.assistant.web.server.PageServer", server := Mock())  # The page has tests of its own.
    monkeypatch.setattr("hf_kgd.cli.serve.signal", Mock())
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
    server.return_value.run.assert_called_once()
    assert said["ask"].startswith("Greta Holm\n")
    assert "animal" in said["link"]
    assert "skt-2" in said["reproduce"]
    assert Path("my-qa/model.safetensors").exists() and Path("my-linker/modeling_deeptype.py").exists()


@pytest.mark.hub
@pytest.mark.parametrize("page", ["docs/qa.md", "docs/linking.md"])
def test_a_model_s_page_shows_the_real_output(page, run, monkeypatch):
    monkeypatch.chdir(ROOT)
    [session] = blocks(page, "console")
    assert "".join(run(*command) for command in commands(session)) == re.sub(r"(?m)^\$ .*\n", "", session)
