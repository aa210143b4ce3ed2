import gzip

import pytest

from hf_kgd.errors import InputError
from hf_kgd.knowledge import files, from_tables
from hf_kgd.knowledge.from_tables import build_from_tables
from hf_kgd.knowledge.type_files import load_type_system
from hf_kgd.models.deeptype.knowledge_base import KnowledgeBase, Type

ANCHORS = 'anchor\tentity\tcount\nheroes\t"Heroes" (song)\t2\nHeroes\tHeroes, Inc.\t3\nheroes\tHeroes, Inc.\t1\n'
QUOTED = 'anchor,entity,count\nheroes,"""Heroes"" (song)",2\nheroes,"Heroes, Inc.",4\n'
TYPES = "child\trelation\tparent\nHeroes, Inc.\tInstance of\tCompany\n"


def build(folder, anchors, name="anchors.tsv"):
    (folder / name).write_bytes(anchors.encode() if isinstance(anchors, str) else anchors)
    (folder / "types.tsv").write_text(TYPES)
    return build_from_tables(folder / name, folder / "types.tsv", folder / "out.kb")


@pytest.mark.parametrize(
    "anchors",
    [
        ANCHORS,
        QUOTED,
        "\ufeff" + ANCHORS.replace("\n", "\r\n"),
        ANCHORS.replace("\n", "\r"),
        ANCHORS.replace(" ", "\xa0"),
        "Our links\n\n" + ANCHORS.replace("anchor\t", " ANCHOR \t").replace("\n", "\t\n\t\t\n"),
        'Count;Entity;Anchor;Note\n2,0;"""Heroes"" (song)";heroes;x\n4.00;Heroes, Inc.;heroes\n',
        '"anchor"\t"entity"\t"count"\n"heroes"\t"""Heroes"" (song)"\t"2"\n"heroes"\t"Heroes, Inc."\t"4"',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, anchors):
    assert build(tmp_path, anchors) == (3, 2, 1)
    with KnowledgeBase(tmp_path / "out.kb") as kb:
        assert kb.candidates(["heroes"])["heroes"] == [("Heroes, Inc.", 4), ('"Heroes" (song)', 2)]
        assert kb.types(["Heroes, Inc."])["Heroes, Inc."] == {Type("Company")}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", ANCHORS + "\nx\ty\tmany\n", "row 6: the count is 'many'"),
        ("a.tsv", ANCHORS + "x\ty\t1.000\n", "row 5: the count is '1.000'"),
        ("a.tsv", ANCHORS + "x\ty\t0\n", "row 5: the count is '0'"),
        ("a.tsv", ANCHORS + "x\ty\n", 'row 5: "count" is empty'),
        ("a.csv", QUOTED + "x,Paris, Texas,1\n", "row 4 has 4 cells.*Put quotes"),
        ("a.csv", QUOTED + 'x,"open,1\nx,y,1\n', "row 4: .*quotation marks"),
        ("a.tsv", ANCHORS.encode() + b"caf\xe9\ty\t1\n", "line 5: this is not UTF-8"),
        ("a.tsv", "x\ty\t1\n", "no header with the columns anchor, entity, count"),
        ("a.tsv", "anchor\tentity\tcount\n", "only its header"),
        ("a.tsv.gz", gzip.compress(ANCHORS.encode(), mtime=0)[:-9], "Check that the file is complete"),
    ],
)
def test_a_bad_row_is_named_and_leaves_the_old_file_whole(tmp_path, name, content, message):
    build(tmp_path, ANCHORS)
    old = (tmp_path / "out.kb").read_bytes()
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        build(tmp_path, content, name)
    assert (tmp_path / "out.kb").read_bytes() == old


def test_an_interrupted_build_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    build(tmp_path, ANCHORS)
    old = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(from_tables, "parse_count", interrupt)
    with pytest.raises(KeyboardInterrupt):
        build(tmp_path, ANCHORS)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == old


def test_a_line_past_the_limit_is_refused_and_never_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 40)
    with pytest.raises(InputError, match="line 1 is over"):
        build(tmp_path, ANCHORS.replace("\n", "\r"))


def test_the_output_cannot_replace_an_input(tmp_path):
    with pytest.raises(InputError, match="named twice"):
        build(tmp_path, ANCHORS, "out.kb")


@pytest.mark.real_data
def test_the_shipped_system_fits_the_public_tables(data_folder, tmp_path):
    linking = data_folder / "linking"
    build_from_tables(linking / "anchors.tsv.gz", linking / "types.tsv.gz", tmp_path / "real.kb")
    with KnowledgeBase(tmp_path / "real.kb") as kb:
        assert len(load_type_system("human", kb)["axes"]) == 4
        assert kb.candidates(["Paris"])["Paris"][0].entity == "Paris"
