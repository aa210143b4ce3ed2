import sys

import pytest
from tiny_dumps import save_dumps

from hf_kgd.cli import main
from hf_kgd.models.deeptype.knowledge_base import KnowledgeBase


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_build_from_tables_then_add_and_list(tmp_path, capsys):
    (tmp_path / "a.tsv").write_text("anchor\tentity\tcount\nparis\tParis\t9\n")
    (tmp_path / "t.tsv").write_text("child\trelation\tparent\nParis\tinstance_of\tCity\n")
    (tmp_path / "e.csv").write_text('entity,aliases,types,cuont\nParis (Texas),"Paris, TX",city,1\n')
    for command in ("build --anchors a.tsv --types t.tsv --output my.kb", "add my.kb e.csv", "types my.kb"):
        assert main(["kb", *command.split()]) == 0
    out, err = capsys.readouterr()
    assert out == "City\n"
    assert "ignoring the column 'cuont'" in err
    assert "row 2: 'Paris, TX' is taken as one alias" in err
    with KnowledgeBase("my.kb") as kb:
        assert kb.candidates(["Paris, TX"]) == {"Paris, TX": [("Paris (Texas)", 1)]}


def test_entities_that_end_up_without_types_are_pointed_out(tmp_path, capsys):
    (tmp_path / "a.tsv").write_text("anchor\tentity\tcount\nny\tNew_York\t9\n")
    (tmp_path / "t.tsv").write_text("child\trelation\tparent\nNew York\tinstance_of\tCity\n")
    (tmp_path / "e.csv").write_text("entity,aliases,types,count\nNew York,NYC,,4\nKiwi,,,4\n")
    for command in ("build --anchors a.tsv --types t.tsv --output my.kb", "add my.kb e.csv"):
        assert main(["kb", *command.split()]) == 0
    err = capsys.readouterr().err
    assert "No entity of a.tsv has a type in t.tsv" in err
    assert "e.csv gives no type for 'Kiwi'." in err


def test_build_from_dumps_says_what_became_of_the_links(tmp_path, capsys):
    items, *wikipedias = map(str, save_dumps(tmp_path))
    assert main(["kb", "build", "--wikidata", items, "--wikipedia", *wikipedias, "--output", "my.kb"]) == 0
    err = capsys.readouterr().err
    assert "Kept 9 of 12 links" in err
    assert "moved 1 of them" in err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build --anchors a --wikidata b --output c", "Give either"),
        ("build --anchors a --types b --output c", "a: there is no such file"),
        ("build --wikidata a --wikipedia b --output c", "pip install '.[dumps]'"),
        ("types missing.kb", "missing.kb: there is no such file"),
    ],
)
def test_mistakes_get_one_line(command, message, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "hf_kgd.knowledge.dumps.building", None)
    assert main(["kb", *command.split()]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
