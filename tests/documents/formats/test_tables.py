import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_kgd import InputError
from hf_kgd.documents.formats import tables
from hf_kgd.documents.sentences import row_cells, split_sentences


def html(*rows):
    """A cell that starts with * is marked as a header."""
    cells = ("".join(f"<th>{c[1:]}" if c[:1] == "*" else f"<td>{c}" for c in row.split("|")) for row in rows)
    return "<table><tr>" + "<tr>".join(cells) + "</table>"


def markdown(top, *rows):
    return "\n".join(f"|{row}|" for row in [top, "|".join("-" * (top.count("|") + 1)), *rows])


def cells(sentence):
    return [(name, sentence.plain[start:end]) for name, start, end in row_cells(sentence)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["*Boat|Gull|Tern", "*Seats|4|9"], ["Boat: Gull, Seats: 4.", "Boat: Tern, Seats: 9."]),
        (["|May|June", "*Seats|4|9"], ["Seats, May: 4, June: 9."]),
        (["Boat:|Gull|Berth:|North"], ["Boat: Gull", "Berth: North"]),
        (["*Boat|Gull|*Berth|North", "*Hull|oak||"], ["Boat: Gull", "Berth: North", "Hull: oak"]),
        (["Owner|Reed|Boat|Gull", "Town|Wick|Phone|555"], ["Owner: Reed", "Boat: Gull", "Town: Wick", "Phone: 555"]),
        (["Boat|Seats|Owner|Berth", "Gull|4|Reed|12"], ["Boat: Gull, Seats: 4, Owner: Reed, Berth: 12."]),
        (["Name|Boat|Post|Phone", "Reed|Gull|Manager|555"], ["Name: Reed, Boat: Gull, Post: Manager, Phone: 555."]),
        (["Wick|12", "(Port)|(Berth)"], ["Port: Wick", "Berth: 12"]),
        (["*Item|*2021||", "Loss|$|(40|)"], ["Item: Loss, 2021: $(40)."]),
        (["Fares||", "Boat|Adult|Child", "Gull|4|2"], ["Fares", "Boat: Gull, Adult: 4, Child: 2."]),
    ],
)
def test_headers_are_found_where_they_stand(plain, rows, expected):
    assert plain("a.html", html(*rows)) == expected


@pytest.mark.parametrize(
    ("name", "write"), [("a.md", markdown), ("a.html", html), ("a.csv", lambda *rows: "\n".join(rows))]
)
@pytest.mark.parametrize(
    ("rows", "names"),
    [
        (["||Season|", "|2021|2022|2023"], ["Season 2021", "Season 2022", "Season 2023"]),
        (["|2021||2022|", "|In|Out|In|Out"], ["2021 In", "2021 Out", "2022 In", "2022 Out"]),
        (["|2021|2022", "|€m|%"], ["2021 €m", "2022 %"]),
        (["|2021|2022", "|(in tons)|"], ["2021 (in tons)", "2022 (in tons)"]),
        (["Catch||", "|2021|2022"], ["2021", "2022"]),
    ],
)
def test_a_value_has_its_columns_full_name(read, name, write, rows, names):
    last = read(name, write(*rows, "Cod" + "|7" * len(names), "Ling" + "|5" * len(names)))[-1]
    assert cells(last) == [("", "Ling"), *((name, "5") for name in names)]


def test_a_row_of_words_under_a_whole_header_is_data(plain):
    table = markdown("|Gull|Tern", "Hull|oak|steel", "Seats|4|9", "Crew|1|2")
    assert plain("a.md", table)[0] == "Hull, Gull: oak, Tern: steel."


def test_a_long_row_is_parted_between_its_cells(read):
    names = [f"Column {letter * 20}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    parts = read("a.csv", ",".join(names) + "\n" + ",".join(['"1, 2"'] * 26))
    assert len(parts) == 2
    assert [cell for part in parts for cell in cells(part)] == [(name, "1, 2") for name in names]


@given(st.lists(st.sampled_from(["7", "a,  b: c", "**7** &nbsp; m", "x\u200by", "a<br>b"]), min_size=2, max_size=2))
def test_cells_lead_to_their_values_whatever_their_marks(values):
    [row] = split_sentences(markdown("A|B", "|".join(values)), markdown=True)
    assert ", ".join(f"{name}: {value}" for name, value in cells(row)) + "." == row.plain


def test_spans_cannot_multiply_a_table_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="more than 1,000 cells"):
        read("a.html", "<table><tr>" + "<td rowspan=999>a" * 50 + "<tr>" * 50)


@pytest.mark.parametrize(("name", "write"), [("a.html", html), ("a.csv", lambda *rows: "\n".join(rows))])
@pytest.mark.parametrize(
    ("rows", "first"),
    [
        (["Tenant|Ada Reed", "Rent|900"], "Tenant: Ada Reed"),
        (["Client|Smith & Sons", "Boats|9", "Berths|18"], "Client: Smith & Sons"),
        (["Boat|Gull", "Seats|4", "Hull|oak"], "Boat: Gull"),
        (["Tenant|Monthly Rent", "Reed|900", "Voss|800"], "Tenant: Reed, Monthly Rent: 900."),
        (["Tenant|Parking Bay", "Ada Reed|9", "Tom Voss|8"], "Tenant: Ada Reed, Parking Bay: 9."),
        (["Country|Life Expectancy", "Peru|77", "Chad|53"], "Country: Peru, Life Expectancy: 77."),
        (["Port|2021|2022", "Wick|1950|2010"], "Port: Wick, 2021: 1950, 2022: 2010."),
        (["Port|1850|1860|1870", "Wick|5|9|7"], "Port: Wick, 1850: 5, 1860: 9, 1870: 7."),
        (["2021|2022", "5|9"], "2021: 5, 2022: 9."),
        (["Size|38|40|42|44", "Coat|5|9|7|7"], "Size: Coat, 38: 5, 40: 9, 42: 7, 44: 7."),
        (["Reed|2021|2022", "Voss|2018|2019"], "Reed; 2021; 2022"),
    ],
)
def test_an_unmarked_first_row_is_names_or_values(plain, name, write, rows, first):
    assert plain(name, write(*rows))[0] == first


def test_a_row_that_only_continues_merged_cells_is_not_repeated(plain):
    assert plain("a.html", "<table><tr><td rowspan=2>Gull<td>4<tr><td></table>") == ["Gull: 4"]
