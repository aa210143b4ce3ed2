import bz2
import signal
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_dumps import item, save, save_dumps, wikidata, wikipedia

from hf_kgd.data.linked_text import read_linked_text
from hf_kgd.errors import InputError
from hf_kgd.knowledge.dumps.building import build_from_dumps
from hf_kgd.knowledge.dumps.scratch import open_scratch
from hf_kgd.knowledge.dumps.simplification import link_moves
from hf_kgd.knowledge.dumps.wikidata import read_items
from hf_kgd.knowledge.dumps.wikitext import linked_paragraphs
from hf_kgd.knowledge.type_files import load_type_system
from hf_kgd.models.deeptype.knowledge_base import KnowledgeBase, Type


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    items, *wikipedias = save_dumps(folder)
    build_from_dumps(items, wikipedias, folder / "out.kb", folder / "rows.jsonl.gz")
    with KnowledgeBase(folder / "out.kb") as kb:
        yield kb


def test_links_are_resolved_simplified_and_counted_across_languages(kb):
    expected = {
        "king": [("Q101", 3)],  # one direct, one through two redirects, one handed over by a king
        "Könige": [("Q101", 1)],
        "Strelsau": [("Q105", 2), ("Q104", 1)],  # Lying in a place is not being a case of it.
        "Alt-Strelsau": [("Q104", 1)],
        "Zenda": [("enwiki:Zenda", 1)],
        "Rudolf": [],
        "Loop": [],
        "Nowhere": [],
    }
    assert kb.candidates(expected) == expected


def test_rows_agree_with_the_counts(kb):
    rows = read_linked_text(kb.path.with_name("rows.jsonl.gz"))
    assert [[(row["text"][m["start"] : m["end"]], m["entity"]) for m in row["mentions"]] for row in rows] == [
        [("king", "Q101")] * 3,
        [("Strelsau", "Q104"), ("Strelsau", "Q105"), ("Strelsau", "Q105"), ("Zenda", "enwiki:Zenda")],
        [("Könige", "Q101"), ("Alt-Strelsau", "Q104")],
    ]


def test_the_graph_keeps_what_pages_reach(kb):
    assert {Type("Q107"), Type("Q515"), Type("Q105", "located_in")} < kb.types(["Q104"])["Q104"]
    titles = kb.titles(["Q103", "Q102", "enwiki:Zenda", "Q110", "Q111"])
    assert titles == {"Q103": "Rudolf V", "Q102": "King of Ruritania", "enwiki:Zenda": "Zenda"}


def test_entities_get_the_nearest_common_classes(kb):
    parents = kb.parents(["Q103", "Q104", "Q112"])
    assert {entity: {root for root, _ in parents[entity] if root.startswith("dbo:")} for entity in parents} == {
        "Q103": {"dbo:Person", "dbo:Athlete"},
        "Q104": {"dbo:City"},
        "Q112": {"dbo:Mammal"},
    }
    assert load_type_system("human", kb)


def test_deprecated_and_valueless_claims_are_no_edges(tmp_path):
    entity = item(1, "a", P31=[2, 3])
    entity["claims"]["P31"][0]["rank"] = "deprecated"
    entity["claims"]["P279"] = [{"mainsnak": {"snaktype": "novalue"}}]
    [found] = read_items(save(tmp_path / "a.json", wikidata([entity])), ["enwiki"])
    assert found.edges == [("instance_of", "Q3")]


@given(st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 5)), st.data())
def test_an_heir_is_more_linked_reachable_and_keeps_its_links(counts, data):
    reaches = {entity: data.draw(st.sets(st.sampled_from("abcdefg"))) for entity in counts}

    def literal(entity):
        general = sorted(other for other in counts if other in reaches[entity] and counts[other] > counts[entity])
        return literal(max(general, key=counts.get)) if general else entity

    assert link_moves(counts, reaches) == {entity: literal(entity) for entity in counts if literal(entity) != entity}


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("{{Box|a=[[X]]}}\n'''A''' [[b|''c'' d]]<ref>[[Y]]</ref>&nbsp;e<!-- [[Z]] -->", ["A <c d>B e"]),
        ("[[File:a.png|thumb|[[X]]]][[Bild:b.jpg|c]]a [[b]][[Category:C]][[de:D]]", ["a <b>B"]),
        ("[[a]]\n==[[X]]==\n* [[b]]\n* plain\n{|\n|[[Y]]\n|}\n<b>[[c]]</b><br>d", ["<a>A", "<b>B", "<c>C d"]),
        ("{| border=1>\n<tr><td>[[X]]\n\n[[a]]", ["<a>A"]),
        ("see[[a| b ]]c [[#Notes|here]] [http://example.org there]", ["see <b>A c here there"]),
        ("[[北京]]是 😀 [[Alien: Two]]", ["<北京>北京是 😀 <Alien: Two>Alien: Two"]),
    ],
)
def test_wikitext_gives_running_text_with_offsets(wikitext, expected):
    def marked(text, links):
        for start, end, target in reversed(links):
            text = f"{text[:start]}<{text[start:end]}>{target}{text[end:]}"
        return text

    assert [marked(*paragraph) for paragraph in linked_paragraphs(wikitext, {"file", "category"})] == expected


@given(
    st.lists(
        st.sampled_from(
            [
                *["[[", "]]", "[[a]]", "|", "{{", "}}", "''", "<b>", "</b>", "*", "&amp;", "&#0;", "a", "B", ":", "#"],
                " ",
                "\n",
            ]
        )
    )
)
def test_any_wikitext_gives_ordered_links_on_visible_text(pieces):
    for text, links in linked_paragraphs("".join(pieces), set()):
        bounds = [0, *(bound for link in links for bound in link[:2]), len(text)]
        assert bounds == sorted(bounds)
        assert all(text[start:end] == text[start:end].strip() != "" for start, end, _ in links)


@pytest.mark.parametrize(
    ("which", "damage", "message"),
    [
        (0, lambda data: data[:-20], "Check that the file is complete"),
        (0, lambda data: bz2.compress(bz2.decompress(data)[:-3]), "ends before its closing"),
        (0, lambda data: bz2.compress(bz2.decompress(data)[:-9]), "line 15: this is not a whole Wikidata entity"),
        (1, lambda data: data[:-20], "Check that the file is complete"),
        (2, lambda data: data.removesuffix(b"</mediawiki>\n"), "not a whole MediaWiki XML dump"),
        (2, lambda data: b"[]", "not a whole MediaWiki XML dump"),
    ],
)
def test_a_truncated_dump_leaves_the_old_outputs_whole(tmp_path, which, damage, message):
    dumps = save_dumps(tmp_path)
    dumps[which].write_bytes(damage(dumps[which].read_bytes()))
    outputs = [save(tmp_path / name, "old") for name in ("out.kb", "rows.jsonl")]
    with pytest.raises(InputError, match=f"{dumps[which].name}.*{message}"):
        build_from_dumps(dumps[0], dumps[1:], *outputs)
    assert [path.read_text() for path in outputs] == ["old", "old"]
    assert {*tmp_path.iterdir()} == {*dumps, *outputs}


def test_ctrl_c_during_the_counting_is_an_ordinary_interrupt(tmp_path):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with pytest.raises(KeyboardInterrupt), open_scratch(tmp_path, 100) as scratch:
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            scratch.run("SELECT sum(hash(range) % 7) FROM range(10_000_000_000)")
    finally:
        signal.signal(signal.SIGINT, before)


def test_dumps_that_give_no_link_are_refused(tmp_path):
    lonely = save(tmp_path / "fr.xml", wikipedia("frwiki", {"A": "[[B]]"}))
    with pytest.raises(InputError, match="No link"):
        build_from_dumps(save_dumps(tmp_path)[0], [lonely], tmp_path / "out.kb")


@pytest.mark.real_data
@pytest.mark.parametrize("style", ["old", "new"])
def test_real_wikidata_dumps_are_read(data_folder, style):
    items = {item.id: item for item in read_items(data_folder / f"formats/wikidata-{style}-style.json.bz2", ["enwiki"])}
    assert items["Q31"].pages == {"enwiki": "Belgium"}
    assert ("continent", "Q46") in items["Q31"].edges


@pytest.mark.real_data
def test_three_real_wikipedias_build_together(data_folder, tmp_path):
    formats, sites = data_folder / "formats", ["enwiki", "ltgwiki", "viwiki"]
    wikipedias = [formats / f"{site}-sample.xml.bz2" for site in sites]
    build_from_dumps(formats / "wikidata-old-style.json.bz2", wikipedias, tmp_path / "out.kb", tmp_path / "rows.jsonl")
    rows = list(read_linked_text(tmp_path / "rows.jsonl"))
    assert {row["id"].partition(":")[0] for row in rows} == {*sites}
    with KnowledgeBase(tmp_path / "out.kb") as kb:
        for row in rows:
            for mention in row["mentions"]:
                [candidates] = kb.candidates([row["text"][mention["start"] : mention["end"]]]).values()
                assert mention["entity"] in dict(candidates)
