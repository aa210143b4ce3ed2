import pytest

from hf_kgd import InputError
from hf_kgd.knowledge import tables
from hf_kgd.knowledge.tables import parse_count, read_table

CLEAN = "entity,types,count\nCafé Voss,Company,1250\nTotal,Company,3\n"


def read(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = read_table(path, ["entity", "types", "count"], ["types"])
    return [(entity, types, parse_count(count, place)) for place, (entity, types, count) in rows]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n").replace("1250", "1.250"),
        "Our clients,,\n,,\n" + CLEAN.replace("entity,types", "Entity, TYPES").replace("\n", "\n,,\n"),
        CLEAN.replace(",", "\t").replace("1250", "1,250.00"),
        CLEAN.replace("1250", "1\u202f250"),
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_a_table_as_it_is_saved_reads_as_the_clean_one(tmp_path, saved):
    assert read(tmp_path / "a.csv", saved) == [("Café Voss", "Company", 1250), ("Total", "Company", 3)]


@pytest.mark.parametrize("total", ["Total,,1253", "Grand total,,=SUM(C2:C3)", ",TOTAL:,1253"])
def test_a_total_is_skipped_with_a_warning(tmp_path, monkeypatch, total):
    warnings = []
    monkeypatch.setattr(tables.logger, "warning", warnings.append)
    assert read(tmp_path / "a.csv", CLEAN + total) == read(tmp_path / "a.csv", CLEAN)
    assert len(warnings) == 1 and "row 4 is skipped" in warnings[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", CLEAN.replace(",", "\t").encode("utf-16"), 'line 1: .* not as ANSI or "Unicode".*CSV UTF-8'),
        ("a.csv", CLEAN.encode("cp1252"), "line 2: .*CSV UTF-8"),
        ("a.xlsx", b"PK", "is a workbook"),
        ("a.csv", CLEAN.replace("1250", "5.000"), "could be 5 or 5000"),
        ("a.csv", CLEAN.replace("1250", "12.50"), "Write a whole number"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_mend(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path / name, content)
