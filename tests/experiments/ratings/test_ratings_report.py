"""`hf-kgd ratings report`, as a user runs it."""

import codecs
import json
from xml.etree import ElementTree

import pytest

from hf_kgd.cli import main
from hf_kgd.experiments.ratings.collected import EMPTY_FILE

CLEAN = "system,rater,score\nZoë,a,4\nZoë,b,2.5\n007,a,3\n007,b,1\n007,b,2\n"


@pytest.fixture
def report(tmp_path, capsys):
    def run(content, *flags, code=0):
        (path := tmp_path / "ratings.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        assert main(["ratings", "report", str(path), *map(str, flags)]) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in flags and not code else printed

    return run


def test_json_has_the_raw_and_calibrated_means_and_writes_no_file(report, tmp_path):
    best, worst = report(CLEAN, "--json")
    assert [*best] == ["system", "aspect", "ratings", "raw", "raw_error", "calibrated", "calibrated_sd"]
    assert [*best.values()][:5] == ["Zoë", None, 2, 3.25, pytest.approx(0.75)]
    assert [*worst.values()][:5] == ["007", None, 3, 2, pytest.approx(3**-0.5)]
    assert 3.25 > best["calibrated"] > worst["calibrated"] > 2
    assert [file.name for file in tmp_path.iterdir()] == ["ratings.csv"]


def test_the_table_comes_with_a_plot(report, tmp_path):
    title, header, _, last = report(CLEAN + "lone,c,1\n").out.rstrip().replace("\nZoë", " ").split("\n")
    assert title == "score, from 1 to 4, by 3 raters"
    assert header.split()[:6] == ["system", "ratings", "raw", "error", "SD", "calibrated"]
    assert last.split()[:5] == ["lone", "1", "1.00", "-", "-"]
    assert (tmp_path / "ratings-plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_plot_that_cannot_be_written_fails_only_if_it_was_asked_for(report, tmp_path):
    (tmp_path / "ratings-plot.png").mkdir()
    printed = report(CLEAN)
    assert "Zoë" in printed.out and "No plot was written" in printed.err
    assert "ends in .png" in report(CLEAN, "--plot", tmp_path / "ratings.csv", code=1).err
    assert (tmp_path / "ratings.csv").read_text("utf-8") == CLEAN


def test_names_stay_text(report, tmp_path):
    names = [r"$\frac$ and $x^2$", "<b>&amp;", "_a|b", "NA", "1e3"]
    content = "system,rater,score,aspect\n" + "".join(f"{name},a,2,$\\oops$\n" for name in [*names, '"x\n\x1b[2J"'])
    printed = report(content, "--plot", tmp_path / "plot.svg").out
    drawn = {text.strip() for text in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()}
    for name in [*names, r"x \x1b[2J"]:
        assert f"\n{name} " in printed and name in drawn


def test_aspects_are_calibrated_apart(report):
    rows = CLEAN.splitlines()[1:]
    content = "system,rater,score,aspect\n" + "".join(f"{row},fun\nZoë,a,1,facts\n" for row in rows)
    *fun, facts = report(content, "--json")
    assert fun == [own | {"aspect": "fun"} for own in report(CLEAN, "--json")]
    assert (facts["aspect"], facts["ratings"], facts["raw_error"]) == ("facts", 5, 0)


@pytest.mark.parametrize(("low", "high"), [(0, 3), (-3, 0), (0, 100)])
def test_another_scale_gives_the_same_result_in_its_own_units(report, low, high):
    unit, rows = (high - low) / 3, [row.rpartition(",") for row in CLEAN.splitlines()[1:]]
    content = "system,rater,score\n" + "".join(
        f"{names},{low + (float(score) - 1) * unit}\n" for names, _, score in rows
    )
    for ours, usual in zip(report(content, "--json", "--scale", low, high), report(CLEAN, "--json"), strict=True):
        assert ours["calibrated"] == pytest.approx(low + (usual["calibrated"] - 1) * unit)
        assert ours["calibrated_sd"] == pytest.approx(usual["calibrated_sd"] * unit)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.replace("2.5", '"2,5"').replace("\n", "\r"),
        "Spring study,,\n,,\n"
        + CLEAN.replace("system,rater,score", ' System ,"RATER",Score').replace("4\n", "4.0\n,,\n\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("Zoë;b", "Zoe\u0308 ;b"),
        "".join(f"note,{line},,\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one(report, content):
    assert report(content, "--json") == report(CLEAN, "--json")


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (
            CLEAN + "x,a,5\n",
            [],
            "row 7: the score 5 is outside the scale, 1 to 4. Mend it, or name the scale with --scale",
        ),
        (CLEAN, ["--scale", 0, 3], "row 2: the score 4 is outside the scale, 0 to 3"),
        (CLEAN + "x,a,0\nx,b,7\n", [], "The scores run from 0 to 7."),
        (CLEAN, ["--scale", 4, 1], "--scale cannot run from 4 to 1"),
        (CLEAN, ["--scale", 1, "inf"], "--scale cannot run"),
        (CLEAN + "x,a,nan\n", [], "row 7: \"score\" is 'nan'"),
        (CLEAN + "x,a,\n", [], 'row 7: "score" is empty'),
        (CLEAN + "x,a,2,5\n", [], "row 7 has 4 cells"),
        (CLEAN.encode("cp1252"), [], "line 2: this is not UTF-8"),
        ("model,rater,score\nx,a,1\n", [], "no header with the columns system, rater, score"),
        ("system,rater,score\n", [], "only its header"),
        (
            "system,rater,score,aspect\nx,a,1,fun\nx,b,1,\n",
            [],
            'row 3: this row and the first do not both have an "aspect"',
        ),
        (EMPTY_FILE + b"t,x,a,fun,1,i,t,1,4,2\n", [], "row 2 has format version 2"),
        (EMPTY_FILE + b"t,x,a,fun,1,i,t,1,4,1\nt,x,a,fun,1,j,t,1,5,1\n", [], "row 3: the scale is 1 to 5"),
    ],
)
def test_a_mistake_is_named(report, content, flags, message):
    assert message in report(content, *flags, code=1).err


def test_names_that_differ_only_in_case_are_pointed_out(report, tmp_path):
    assert "'A' and 'a' count as two raters" in report(CLEAN + "007,A,1\n", "--plot", tmp_path / "plot.svg").err
