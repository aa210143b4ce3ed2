import sqlite3
from contextlib import closing

import pytest
from tiny_kb import jaguars

from hf_kgd.errors import InputError
from hf_kgd.knowledge.adding import add_entities
from hf_kgd.knowledge.type_files import load_type_system
from hf_kgd.knowledge.writing import write_knowledge_base
from hf_kgd.models.deeptype.knowledge_base import KnowledgeBase, Type

HEADER = "entity,aliases,types,count\n"


@pytest.fixture
def kb(tmp_path):
    with KnowledgeBase(jaguars(tmp_path / "a.kb")) as kb:
        yield kb


def add(path, rows, header=HEADER):
    path.with_name("new.csv").write_text(header + rows, encoding="utf-8")
    return add_entities(path, path.with_name("new.csv"))


def candidates(kb, text):
    return kb.candidates([text])[text]


def test_an_open_reader_sees_a_new_entity_level_with_its_strongest_rival(kb):
    for _ in range(2):
        assert add(kb.path, "Zoo Town,Jaguar | ZT,dbo:City,\nJaguar Ltd,jaguar,dbo:Company,2\n") == 2
        assert candidates(kb, "jaguar")[:4] == [("Zoo Town", 6), ("Jaguar Cars", 6), ("Jaguar", 3), ("Jaguar Ltd", 2)]
        assert candidates(kb, "zt") == candidates(kb, "zoo town") == [("Zoo Town", 1)]
    assert kb.anchors(["zt"])["zt"].added
    assert kb.types(["Jaguar Ltd"])["Jaguar Ltd"] == {Type("dbo:Company"), Type("dbo:Organisation")}


def test_adding_again_corrects_added_types_and_keeps_built_ones(kb):
    add(kb.path, "Jaguar Cars,JLR,dbo:Mammal,1\n")
    add(kb.path, "Jaguar Cars,JLR,dbo:City,2\n")
    assert {root for root, _ in kb.parents(["Jaguar Cars"])["Jaguar Cars"]} == {"dbo:Company", "Coventry", "dbo:City"}
    assert (candidates(kb, "jlr"), candidates(kb, "jaguar cars")) == ([("Jaguar Cars", 2)], [("Jaguar Cars", 4)])


@pytest.mark.parametrize("types", ["dbo:City|dbo:Company", "DBO:city; company", '"City, Company"'])
def test_types_may_be_typed_loosely(kb, types):
    add(kb.path, f"New,,{types}\n", "Entity,Aliases,Types\n")
    assert {*kb.parents(["New"])["New"]} == {Type("dbo:City"), Type("dbo:Company")}


def test_a_new_file_has_the_shipped_system_s_classes(tmp_path):
    add(tmp_path / "new.kb", "Acme,,dbo:Bank,\n")
    with KnowledgeBase(tmp_path / "new.kb") as kb:
        assert load_type_system("human", kb)
        assert Type("dbo:Organisation") in kb.types(["Acme"])["Acme"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,,dbo:Compny,", "'dbo:Compny' is not a type.*nearest known: dbo:Company"),
        ("B,,zzz,", "kb types"),
        ("B,,,-1", "the count is '-1'"),
        (",b,dbo:City,", '"entity" is empty'),
        ("A,a,dbo:City,2", "another count"),
    ],
)
def test_a_bad_row_adds_nothing_and_creates_nothing(kb, tmp_path, row, message):
    old = kb.path.read_bytes()
    for path in (kb.path, tmp_path / "new.kb"):
        with pytest.raises(InputError, match=f"new.csv, row 3: .*{message}"):
            add(path, f"A,a,dbo:City,1\n{row}\n")
    assert kb.path.read_bytes() == old
    assert {path.name for path in tmp_path.iterdir()} == {"a.kb", "new.csv"}


def test_a_class_is_found_by_its_title_unless_two_share_it(tmp_path):
    titles = [("Q1", "Bank"), ("Q2", "bank"), ("Q3", "River")]
    write_knowledge_base(tmp_path / "a.kb", [], [(id_, "subclass_of", "Q0") for id_, _ in titles], titles)
    with pytest.raises(InputError, match="could be Q1 or Q2"):
        add(tmp_path / "a.kb", "A,,bank,\n")
    add(tmp_path / "a.kb", "A,,river,\n")
    with KnowledgeBase(tmp_path / "a.kb") as kb:
        assert kb.parents(["A"]) == {"A": [Type("Q3")]}


def test_a_new_count_holds_for_the_entity_s_own_name_too(kb):
    for count in 40, 2:
        add(kb.path, f"Acme,AC,dbo:Company,{count}\n")
    assert candidates(kb, "acme") == candidates(kb, "ac") == [("Acme", 2)]


def test_a_cell_under_a_spreadsheet_s_padding_is_not_dropped(kb):
    assert add(kb.path, "0,Acme,,dbo:City,,\n", ",entity,aliases,types,,\n") == 1
    with pytest.raises(InputError, match=r"row 2 .* without a heading"):
        add(kb.path, "Acme,,dbo:City,dbo:Company,\n", "entity,aliases,types,,\n")


def test_invisible_marks_in_a_pasted_alias_do_not_count(kb):
    add(kb.path, "Acme,\u200eKes\xadtrel\u200b|\u200b,dbo:Company,\n")
    assert (candidates(kb, "kestrel"), candidates(kb, "")) == ([("Acme", 1)], [])


def test_damage_deep_in_the_file_is_one_line(tmp_path):
    path = jaguars(tmp_path / "a.kb")
    with closing(sqlite3.connect(path)) as database:
        [(page,)] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'anchors'")
        [(size,)] = database.execute("PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with pytest.raises(InputError, match=r"a\.kb is damaged"):
        add(path, "Acme,,dbo:City,\n")


OWN = "entity,types,parent,examples\n"


@pytest.mark.parametrize("header", ["entity,types\n", "Entity;Type\n"])
def test_aliases_may_be_left_out(kb, header):
    add(kb.path, f"Acme{header[6]}company\n", header)
    assert candidates(kb, "acme") == [("Acme", 1)] and kb.parents(["Acme"]) == {"Acme": [Type("dbo:Company")]}


def test_an_own_type_takes_its_parent_from_any_row_and_from_later_tables(kb):
    add(kb.path, "Acme,Customer,,\nGlobex,key account,customer,\nInitech,customer,company,\n", OWN)
    assert all(Type("dbo:Organisation") in types for types in kb.types(["Acme", "Globex"]).values())
    assert kb.own_types(["Acme", "Globex", "Jaguar"]) == {"Acme": ["customer"], "Globex": ["key account"], "Jaguar": []}
    add(kb.path, "Hooli,customer\n", "entity,types\n")
    add(kb.path, "Acme,customer,city,\n", OWN)
    assert Type("dbo:City") in (types := kb.types(["Hooli"])["Hooli"]) and Type("dbo:Company") not in types


def test_a_known_name_is_an_own_type_only_under_another_parent(tmp_path):
    add(tmp_path / "a.kb", "A,bank,company,\nB,lake,programming language,\nC,,software,\n", OWN)
    with KnowledgeBase(tmp_path / "a.kb") as kb:
        assert kb.parents("ABC") == {"A": [Type("dbo:Bank")], "B": [Type("own:lake")], "C": [Type("dbo:Software")]}
        assert Type("dbo:ProgrammingLanguage") in kb.types("B")["B"]


@pytest.mark.parametrize("row", ["Nimbus,product,,", "Nimbus,tool,product,"])
def test_a_word_that_is_no_misspelt_class_is_offered_the_usual_ones(tmp_path, row):
    with pytest.raises(
        InputError, match=r"'product' is not a type of the knowledge base\. Known ones include software"
    ):
        add(tmp_path / "a.kb", row, OWN)


def test_the_members_of_an_own_type_share_their_examples(kb):
    assert not kb.has_examples()
    rows = "Acme (UK),customer,,We billed ACME; it paid.|Call [Hooli] or [Vandelay].\nGlobex,customer,,\nC,city,,\n"
    for _ in range(2):
        add(kb.path, rows, OWN)
    found = kb.examples(["Acme (UK)", "Globex", "C"])
    names = {entity: sorted(text[start:end] for text, start, end in own) for entity, own in found.items()}
    assert names == {entity: ["ACME", "Hooli", "Vandelay"] for entity in ("Acme (UK)", "Globex")}
    add(kb.path, "Acme (UK),customer,,Acme left.\n", OWN)
    assert kb.examples(["Globex"]) == {"Globex": (("Acme left.", 0, 4),)}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("B,gadget,,", '\'gadget\' is not a type.*"parent".*"examples"'),
        ("B,gadget,compny,", "the parent 'compny' .*dbo:Company"),
        ("B,gadget,gadget,", "its own parent"),
        ("B,tool,city,", "another parent"),
        ("B,tool,,Nobody is named.", "none of the entity's names"),
    ],
)
def test_a_bad_own_type_changes_nothing(kb, row, message):
    old = kb.path.read_bytes()
    with pytest.raises(InputError, match=f"new.csv, row 3: .*{message}"):
        add(kb.path, f"A,tool,company,A works.\n{row}\n", OWN)
    assert kb.path.read_bytes() == old
