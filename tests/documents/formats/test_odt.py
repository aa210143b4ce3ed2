import pytest
from tiny_documents import odt

from hf_kgd import InputError

STYLES = """
<style:style style:name="old"><style:text-properties style:text-line-through-style="solid"/></style:style>
<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="sign"><style:text-properties fo:font-family="Symbol"/></style:style>
<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/></text:list-style>"""


def test_text_reads_as_writer_shows_it(document):
    body = """<text:tracked-changes><text:p>Deleted.</text:p></text:tracked-changes>
    <text:h text:outline-level="1">Rules</text:h>
    <text:p>Use<text:s/><text:span text:style-name="old">9</text:span>10<text:span text:style-name="up">3</text:span>
    <text:span text:style-name="sign">m</text:span>g<text:note><text:note-citation>1</text:note-citation>
    <text:note-body><text:p>Dry.</text:p></text:note-body></text:note> or
    <draw:frame><draw:object xlink:href="./half"/></draw:frame> cup.<office:annotation><text:p>Why?</text:p>
    </office:annotation></text:p>
    <text:list text:style-name="L"><text:list-item><text:p>Pay</text:p><text:list><text:list-item><text:p>now</text:p>
    </text:list-item></text:list></text:list-item></text:list>
    <text:list text:style-name="L" text:continue-numbering="true"><text:list-item><text:p>Go</text:p></text:list-item>
    </text:list>
    <table:table><table:table-header-rows><table:table-row><table:table-cell><text:p>Boat</text:p></table:table-cell>
    <table:table-cell><text:p>Owner</text:p></table:table-cell></table:table-row></table:table-header-rows>
    <table:table-row><table:table-cell table:number-columns-repeated="2"><text:p>Gull</text:p></table:table-cell>
    </table:table-row></table:table>"""
    read = document("a.odt", odt(body, STYLES, half="<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"))
    expected = ["Rules", "Use 10^3 μg or 1/2 cup.", "1. Pay", "  1.a now", "2. Go", "Boat: Gull, Owner: Gull."]
    assert read.text.split("\n\n") == [*expected, "Notes", "Dry."]


def test_a_repeated_row_cannot_pass_the_limit(read):
    cell = "<table:table-cell><text:p>a</text:p></table:table-cell>"
    row = f'<table:table-row table:number-rows-repeated="999999999">{cell}</table:table-row>'
    with pytest.raises(InputError, match="cells, which is the limit"):
        read("a.odt", odt(f"<table:table>{row}</table:table>"))


def test_a_typed_mark_points_at_its_note(plain):
    mark = '<text:span text:style-name="up">1</text:span>'
    body = f"<text:p>70{mark} beds</text:p><text:p>{mark}In May</text:p>"
    assert plain("a.odt", odt(body, STYLES)) == ["70 beds", "1 In May"]
