import copy
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_kb import jaguars

from hf_kgd.knowledge.writing import write_knowledge_base
from hf_kgd.models.deeptype.knowledge_base import KnowledgeBase, KnowledgeBaseError, Type, sqlite_uri

NODES, RELATIONS = "abcdefg", ("instance_of", "subclass_of", "located_in")


@pytest.fixture
def kb(tmp_path):
    with KnowledgeBase(jaguars(tmp_path / "a #1?%20.kb")) as kb:
        yield kb


def test_candidates_come_most_linked_first_whatever_the_spelling(kb):
    expected = [("Jaguar Cars", 6), ("Jaguar", 3), ("Jaguar (untyped)", 1)]
    assert kb.candidates(["jaguar", " JAGUAR\n", "puma"]) == {"jaguar": expected, " JAGUAR\n": expected, "puma": []}


@pytest.mark.parametrize("text", ["' OR 1=1 --", "jag%", "jaguar\0cars", "\ud800", ""])
def test_a_key_is_only_text(kb, text):
    assert kb.candidates([text]) == {text: []}
    assert kb.types([text]) == {text: frozenset()}


def test_anchors_say_whether_a_longer_one_may_follow(kb):
    assert kb.anchors(["Jaguar", "jaguar  c", "Jaguar Cars", "zebra"]) == {
        "Jaguar": (10, False, True),
        "jaguar  c": (0, False, True),
        "Jaguar Cars": (4, False, False),
        "zebra": (0, False, False),
    }


def test_an_instance_of_a_class_is_no_instance_of_that_class_s_class(kb):
    assert kb.types(["Jaguar"])["Jaguar"] == {Type("dbo:Mammal"), Type("dbo:Animal")}
    located = kb.types(["Jaguar Cars"], {"located_in"})["Jaguar Cars"]
    assert located == {Type("Coventry", "located_in"), Type("England", "located_in")}


def reaches(edges, node, root, relation, path=()):
    """Tries every path that repeats no edge's end."""
    allowed = {relation} if not path else {"subclass_of"} if relation == "instance_of" else {"subclass_of", relation}
    steps = {parent for child, kind, parent in edges if child == node and kind in allowed and parent not in path}
    return root in steps or any(reaches(edges, step, root, relation, (*path, step)) for step in steps)


@given(st.lists(st.tuples(st.sampled_from(NODES), st.sampled_from(RELATIONS), st.sampled_from(NODES)), max_size=25))
def test_membership_equals_a_plain_graph_walk_even_with_cycles(tmp_path_factory, edges):
    path = tmp_path_factory.mktemp("graph") / "graph.kb"
    write_knowledge_base(path, [], edges)
    with KnowledgeBase(path) as kb:
        assert kb.types(NODES) == {
            node: {Type(root, kind) for root in NODES for kind in RELATIONS if reaches(edges, node, root, kind)}
            for node in NODES
        }


def test_a_chain_deeper_than_python_s_stack_is_walked(tmp_path):
    write_knowledge_base(tmp_path / "deep.kb", [], [(str(n), "subclass_of", str(n + 1)) for n in range(2000)])
    with KnowledgeBase(tmp_path / "deep.kb") as kb:
        assert len(kb.types(["0"])["0"]) == 2000


def test_sqlite_opens_the_uri_of_a_windows_share(kb):
    r"""`\\tmp\folder\file` stands in for a share, as POSIX reads `//tmp/folder/file` as the file itself."""
    share = PureWindowsPath(f"/{kb.path}")
    assert share.drive.startswith("\\\\")
    with closing(sqlite3.connect(f"{sqlite_uri(share)}?mode=rw", uri=True)) as database:
        assert database.execute("SELECT count(*) FROM anchors").fetchone()[0] > 0


def test_threads_and_copies_read_the_same(kb):
    expected = kb.types(["Jaguar Cars"])
    with ThreadPoolExecutor(4) as pool, copy.deepcopy(kb) as twin:
        assert list(pool.map(lambda reader: reader.types(["Jaguar Cars"]), [kb, twin] * 50)) == [expected] * 100


def test_a_killed_writer_leaves_the_old_content(tmp_path):
    path = jaguars(tmp_path / "a.kb")
    writer = """if True:
        import os, sqlite3, sys
        database = sqlite3.connect(sys.argv[1])
        database.execute("PRAGMA cache_size = 1")
        database.execute("DELETE FROM anchors")
        database.executemany("INSERT INTO entities (name) VALUES (?)", [[str(n) * 99] for n in range(999)])
        os._exit(0)
    """
    subprocess.run([sys.executable, "-c", writer, path], check=True)
    assert (tmp_path / "a.kb-journal").exists()
    with KnowledgeBase(path) as kb:
        assert len(kb.candidates(["jaguar"])["jaguar"]) == 3


def test_other_files_are_refused_by_name(tmp_path):
    (tmp_path / "text").write_text("anchor\tentity\tcount\n" * 99)
    (tmp_path / "empty").touch()
    (tmp_path / "cut").write_bytes(jaguars(tmp_path / "newer").read_bytes()[:9000])
    with closing(sqlite3.connect(tmp_path / "newer")) as database:
        database.execute("PRAGMA user_version = 3")
    causes = {"none": "no such file", "text": "not a database", "empty": "not a knowledge", "cut": "malformed"}
    for name, cause in (causes | {"newer": "has format 3"}).items():
        with pytest.raises(KnowledgeBaseError, match=f"{name}.*{cause}"):
            KnowledgeBase(tmp_path / name)
    assert not (tmp_path / "none").exists()
