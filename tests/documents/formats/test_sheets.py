import datetime

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from tiny_documents import unzipped, workbook, zipped

from hf_kgd import InputError

CLEAN = "Boat,Fare,Note\nGull,4,slow\nTern,9,fast\n"
ROWS = ["Boat: Gull, Fare: 4, Note: slow.", "Boat: Tern, Fare: 9, Note: fast."]


def sheet_of(text):
    def build(sheet):
        for line in text.split("\n"):
            sheet.append([int(value) if value.isdigit() else value or None for value in line.split(",")])

    return workbook(build)


@pytest.mark.parametrize("save", [lambda text: ("a.csv", text), lambda text: ("a.xlsx", sheet_of(text))])
@pytest.mark.parametrize(
    ("text", "others"),
    [
        (CLEAN, []),
        (CLEAN.replace("\n", "\n\n"), []),
        ("\n\n" + CLEAN.replace("\n", "\n,,\n"), []),
        ("".join(f",{line}\n" for line in CLEAN.split()), []),
        ("Fares\n" + CLEAN, ["Fares"]),
        ("Fares,,\nExported:,today,\n\n" + CLEAN + "\nCash only.", ["Fares", "Exported: today", "Cash only."]),
        (CLEAN + "\nAuk,Ask,slow\nSkua,2,", ["Boat: Auk, Fare: Ask, Note: slow.", "Boat: Skua, Fare: 2."]),
        (CLEAN + "\nName,Phone\nReed,555", ["Name: Reed, Phone: 555."]),
        (CLEAN + "\nCrew\nName,Post\nReed,mate", ["Crew", "Name: Reed, Post: mate."]),
        (
            CLEAN + "\nSkua,Free,new\nAuk,2,old",
            ["Boat: Skua, Fare: Free, Note: new.", "Boat: Auk, Fare: 2, Note: old."],
        ),
    ],
)
def test_titles_empty_rows_and_other_tables_change_no_row(plain, save, text, others):
    found = plain(*save(text))
    assert [one for one in found if one in ROWS] == ROWS
    assert [one for one in found if one not in ROWS] == others


@pytest.mark.parametrize(
    "text", [CLEAN.replace(",", one) for one in (";", "\t", "|", ", ")] + ["\ufeffsep=:\r\n" + CLEAN.replace(",", ":")]
)
def test_any_separator(read, text):
    assert [(s.row, s.plain) for s in read("A.TSV", text)] == [(2, ROWS[0]), (3, ROWS[1])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Boat;Fare, net\nGull;4,50", ["Boat: Gull, Fare, net: 4,50."]),
        ('Boat,Note\nGull,"slow;\nsay ""hi"""', ['Boat: Gull, Note: slow; say "hi".']),
        ('Boat\tFare\n"Old" Gull\t4', ['Boat: "Old" Gull, Fare: 4.']),
        ("Boat\nGull\nTern", ["Boat: Gull.", "Boat: Tern."]),
        ("Boat,Fare,\nName,Adult,Child\nGull,4,2", ["Boat Name: Gull, Fare Adult: 4, Fare Child: 2."]),
        ("Boat,,Fare\nGull,oak,ask\nTern,ash,9", ["Boat: Gull; oak, Fare: ask.", "Boat: Tern; ash, Fare: 9."]),
        ("Saved,2021-02-01\n\nBoat,Fare\nGull,4", ["Saved: 2021-02-01", "Boat: Gull, Fare: 4."]),
        ("Gull,4,5\nTern,9,8", ["Gull; 4; 5", "Tern; 9; 8"]),
        ("Boat,Fare,,Boat,Fare\nGull,4,,Tern,9", ["Boat: Gull, Fare: 4.", "Boat: Tern, Fare: 9."]),
    ],
)
def test_values_stay_under_their_names(plain, text, expected):
    assert plain("a.csv", text) == expected


def test_a_row_with_a_surplus_value_is_named_and_gets_no_wrong_names(document):
    read = document("a.csv", CLEAN + "Skua,1,200,new")
    assert read.sentences[-1].plain == "Skua,1,200,new"
    assert "row 4 has more values than the header" in read.warning


@pytest.mark.parametrize(
    ("text", "message"), [(CLEAN + 'Skua,"2\nAuk,3', "row 4 cannot be read"), ("a," * 1001, "more than 1,000 columns")]
)
def test_bad_files_are_named(read, text, message):
    with pytest.raises(InputError, match=rf"a\.csv.*{message}"):
        read("a.csv", text)


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (-1234.5, '#,##0.00 "€";(#,##0.00 "€")', "(1,234.50 €)"),
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (501, "00000", "00501"),
        (datetime.date(2021, 2, 1), "d mmmm yyyy", "1 February 2021"),
        (datetime.date(2021, 2, 1), "mm-dd-yy", "2021-02-01"),  # Excel's date in the computer's own style
        (datetime.time(9, 30), "h:mm", "9:30"),
        (True, "General", "TRUE"),
        (CellRichText(TextBlock(InlineFont(strike=True), "9"), "7"), "General", "7"),
    ],
)
def test_a_cell_reads_as_it_is_shown(read, value, number_format, shown):
    def build(sheet):
        sheet.title, sheet["B3"], sheet["C3"], sheet["B4"], sheet["C4"] = "Fares", "Boat", "Fact", "Gull", value
        sheet["C4"].number_format = number_format

    assert [(s.headings, s.row, s.plain) for s in read("a.xlsx", workbook(build))] == [
        (("Fares",), 4, f"Boat: Gull, Fact: {shown}.")
    ]


def test_a_formula_is_its_saved_value_and_one_without_is_named(document):
    files = unzipped(sheet_of("Boat,Fare\nGull,=2+2\nTern,=3*3"))
    name = "xl/worksheets/sheet1.xml"
    files[name] = files[name].replace(b"2+2</f><v></v>", b"2+2</f><v>4</v>").replace(b"2+2</f><v/>", b"2+2</f><v>4</v>")
    read = document("a.xlsx", zipped(files))
    assert read.sentences[0].plain == "Boat: Gull, Fare: 4."
    assert "no saved value: Sheet!B3" in read.warning


def test_merged_struck_hidden_and_far_cells(document):
    def build(sheet):
        for row in [
            ["Boat", "Fare"],
            [None, "Adult", "Child", "Cost"],
            ["Gull", 4, 2, 1],
            [None, 5, 3, 1],
            ["Auk", 1, 1],
        ]:
            sheet.append(row)
        for cells in "A1:A2", "B1:C1", "A3:A4":
            sheet.merge_cells(cells)
        sheet["B3"].font = sheet["XFD1048576"].font = Font(strike=True)
        sheet.row_dimensions[5].hidden = sheet.column_dimensions["D"].hidden = True
        sheet.parent.create_sheet("Drafts").sheet_state = "hidden"

    read = document("a.xlsx", workbook(build))
    assert [s.plain for s in read.sentences] == [
        "Boat: Gull, Fare Child: 2.",
        "Boat: Gull, Fare Adult: 5, Fare Child: 3.",
    ]
    assert "row 5 of Sheet, column D of Sheet, the sheet Drafts" in read.warning


def test_bold_labels_make_a_form(plain):
    def build(sheet):
        for row in ("Tenant", "Ada Reed"), ("Rent", 900), ("Rate", 0.00001):
            sheet.append(row)
            sheet.cell(sheet.max_row, 1).font = Font(bold=True)

    assert plain("a.xlsx", workbook(build)) == ["Tenant: Ada Reed", "Rent: 900", "Rate: 0.00001"]


def test_a_header_met_before_starts_a_table_and_a_margin_is_no_column(plain):
    text = "boat,hull\ngull,oak,,ask first\n,,,cash only\n\nCrew\nname,post\nreed,mate\n\nboat,hull\ntern,ash"
    assert plain("a.xlsx", sheet_of(text)) == [
        "boat: gull, hull: oak.",
        "ask first",
        "cash only",
        "Crew",
        "name: reed, post: mate.",
        "boat: tern, hull: ash.",
    ]
