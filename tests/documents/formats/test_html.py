import pytest

from hf_kgd import InputError
from hf_kgd.documents.formats import html_hidden
from hf_kgd.documents.reading import read_document


def test_only_what_a_browser_shows_is_read(read):
    page = """\ufeff<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE html><html><head><title>Tab</title>
    <style>p { color: red }</style><script>if (a < b) write("<p>Script.</p>")</script></head>
    <body><nav><a href=/>Home</a></nav><h1>The <i>Tower</i><a href="#top">¶</a></h1><!-- Comment. -->
    <template><p>Template.</p></template><p hidden>Hidden.<p style="display: none">Gone.
    <p>It was built by\r\n <b>Ada</b> Vo<span>ss</span> of Smith&nbsp;&amp; Sons.<sup><a href="#n">[1]</a></sup> It
    gives 10<sup>6</sup> can&shy;dela.<h2>Bring</h2><ul><li>boots<ul><li>dry ones</ul><li>a caf&eacute; card</ul>
    Harbour Road<br>Kestrel<pre>make a. Make b\nmake c</pre></body></html><p>After the end."""
    assert [(" > ".join(s.headings), s.plain) for s in read("A.HTML", page)] == [
        ("The Tower", "It was built by Ada Voss of Smith & Sons."),
        ("The Tower", "It gives 10^6 candela."),
        *(
            ("The Tower > Bring", text)
            for text in [
                "boots",
                "dry ones",
                "a café card",
                "Harbour Road",
                "Kestrel",
                "make a. Make b",
                "make c",
                "After the end.",
            ]
        ),
    ]


def test_words_stay_apart_around_pictures_and_fields(plain):
    assert plain("a.html", "Ada<img src=a.png>Voss<input>Reed") == ["Ada Voss Reed"]


def test_the_title_heads_a_page_that_has_no_other(read):
    assert read("a.htm", "<title>Hours</title>Nine to five")[0].headings == ("Hours",)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th>Who<th>Role<tr><td>Ada<td>engineer", ["Who: Ada, Role: engineer."]),
        ("<tr><td>Who<td>Role<td>Born<tr><td>Ada<td><td>1840", ["Who: Ada, Born: 1840."]),
        ("<tr><th>Built<td>1874<tr><th>Height<td>41 m", ["Built: 1874", "Height: 41 m"]),
        ("<tr><td>Keeper<td>Reed<tr><td>Built<td>1874", ["Keeper: Reed", "Built: 1874"]),
        ("<caption>Staff</caption><tr><th>Who<th>Role", ["Staff", "Who: Role"]),
        (
            "<tr><th rowspan=2>Site<th colspan=2>Price<tr><th>adult<th>child"
            "<tr><td rowspan=2>Tower<td>18<td>9<tr><td>20<td>10",
            ["Site: Tower, Price adult: 18, Price child: 9.", "Site: Tower, Price adult: 20, Price child: 10."],
        ),
        ("<tr><td><b>Boat</b><td><b>Owner</b><tr><td>Gull<td>Reed", ["Boat: Gull, Owner: Reed."]),
        ("<tr><th>Size<td>10<td>12<tr><th>Price<td>5<td>7", ["Size: 10, Price: 5.", "Size: 12, Price: 7."]),
        (
            "<tr><th>Boat<th>Oars<th>Sail<tr><td>Gull<td><img alt=Yes><td><svg><title>No</title></svg>",
            ["Boat: Gull, Oars: Yes, Sail: No."],
        ),
        (
            "<tr><td>Wick<td>12<tr><td>(Port)<td>(Berth)<tr><td>Gull<tr><td>(Boat)",
            ["Port: Wick", "Berth: 12", "Boat: Gull"],
        ),
        ("<tr><th>Bring<td><ul><li>boots<li>dry socks</ul>", ["Bring: boots; dry socks"]),
        (
            "<tr><th>Item<th>Price<tr><td>Tea<td>3<tr><th>Drinks<th>3<tr><td>Cake<td>5",
            ["Item: Tea, Price: 3.", "Item: Drinks, Price: 3.", "Item: Cake, Price: 5."],
        ),
        (
            "<tr><th>Site<th>0-5<tr><td>Reef<td>3<tr><th>Site<th>0-5<tr><td>Cave<td>5",
            ["Site: Reef, 0-5: 3.", "Site: Cave, 0-5: 5."],
        ),
        ("<tr><td>Menu<td><h2>News</h2>It rains. It pours.", ["Menu", "It rains.", "It pours."]),
    ],
)
def test_tables(plain, rows, expected):
    assert plain("a.html", f"<table>{rows}</table>") == expected


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("<div>" * 300 + "Deep.", "nested more than 256"),
        ("<div>" * 5000 + "Deep.", "nested more than 256"),
        ("<table><tr>" + "<td>a" * 1001, "more than 1,000 columns"),
        ("<title>App</title><script>draw()</script>", "shows no text"),
        ("", "is empty"),
    ],
    ids=range(5),
)
def test_bad_pages_are_named(read, page, message):
    with pytest.raises(InputError, match=rf"a\.html.*{message}"):
        read("a.html", page)


def test_nesting_just_under_the_limit_is_read(plain):
    assert plain("a.html", "<h2><span>" * 125 + "Deep.") == ["Deep."]


def test_the_extracted_text_keeps_blocks_and_items_apart(tmp_path):
    (tmp_path / "a.html").write_text("<h1>Trip</h1>Bring:<ol><li><p>boots</p><li>a coat</ol>")
    assert read_document(tmp_path / "a.html").text == "Trip\n\nBring:\n\n1. boots\n\n2. a coat"


def test_lists_nest_and_code_keeps_its_indentation(document):
    page = "<ol start=4><li>Pack<ul><li>boots</ul><li>Run<pre>\n  if a:\n      b()\n</pre></ol>"
    assert document("a.html", page).text == "4. Pack\n\n  - boots\n\n5. Run\n\nif a:\n    b()"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("Pay <s>9</s><strike>8</strike><b style='text-decoration: underline line-through'>6</b>7", ["Pay 7"]),
        ("<style>.c1{color:red;text-decoration:line-through}</style>Pay <span class='a c1'>9</span>7", ["Pay 7"]),
        ("Add 3<math><mfrac><mn>1</mn><mn>4</mn></mfrac></math>", ["Add 3 1/4"]),
        ("<math><mn>3</mn><mfrac><mn>1</mn><mn>4</mn></mfrac></math>", ["3 1/4"]),
        ("<math><msqrt><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></msqrt></math>", ["√(x^2+1)"]),
        ("Add 3<sup>1</sup>/<sub>4</sub>", ["Add 3 1/4"]),
        ("It has 70<sup><a href='notes.html#b'>b</a></sup> beds", ["It has 70 beds"]),
        (
            "<style>.a B.b, #c{text-decoration:line-through}</style><p class=a><b class=b>9</b><i id=c>8</i>7",
            ["7"],
        ),
        ("<style>.fee .was{text-decoration:line-through}</style><p><b class=was>9</b>", ["9"]),
        ("Pay <span class='small line-through'>9</span>7", ["Pay 7"]),
        (
            "<p>70<sup>2</sup> beds in 9 m<sup>2</sup><p><sup>2</sup> In May",
            ["70 [power or note 2] beds in 9 m^2", "2 In May"],
        ),
        ("<p>70<sup>2</sup> and e<sup>x</sup>", ["70^2 and e^x"]),
        ("<p>Add 3<sup>1</sup>&frasl;4<p><sup>1</sup> Dry", ["Add 3 1\u20444", "1 Dry"]),
        ("<math><mfrac><mn>1</mn><mn>4</mn></mfrac></math>5", ["1/4 5"]),
        ("<span style='display:block'>12</span><span style='display:block'>34</span>", ["12 34"]),
        ("Size <select><option>S<option selected>M</select>", ["Size M"]),
        ("<ol style='list-style-type: upper-roman'><li>Pay</ol>", ["I. Pay"]),
        ("<font face='Symbol, serif'>m</font>m", ["μm"]),
        ("<input type=checkbox checked>Tea <input type=checkbox>Milk", ["☒ Tea ☐ Milk"]),
        ("<dl><div><dt>Bail<dd>9 euros<dd>in cash</div><dt>Key</dl>", ["Bail: 9 euros", "Bail: in cash", "Key"]),
    ],
)
def test_values_keep_their_meaning(plain, page, expected):
    assert plain("a.html", page) == expected


LINKS = "<a href=/>Home</a> | <a href=/a>Shop</a> | <a href=/b>About</a>"


@pytest.mark.parametrize(
    "page",
    [
        f"<header>{LINKS}</header><p>Soup costs 5.<footer>All rights reserved.</footer>",
        f"<div>{LINKS}</div><p>Soup costs 5.</p><div id=footer>All rights reserved.</div>",
        f"<div><div class=top-menu>{LINKS}</div><div class=menu>Soup costs 5.</div></div>",
        f"<header>Inn</header><main>Soup costs 5.</main><aside>{LINKS}</aside>",
        "<div class=has-sidebar><p><a href=/s>Soup costs</a> 5.</div><div id=footer-wrap>Inn</div>",
        f"<a href=#c>Skip</a><div><div>{LINKS}</div><h1>Inn</h1>Soup costs 5.</div><p class=copyright>Inn, 2020",
        "<a href=#c>Skip</a><nav><h2>Menu</h2></nav><main>Soup costs 5.</main>",
        "<p><a href=#s>Soup</a> costs 5.<h1></h1>",
        "<article><footer>Soup costs 5.</footer></article>",
    ],
)
def test_a_sites_menus_and_footers_are_not_content(plain, page):
    assert plain("a.html", page) == ["Soup costs 5."]


def test_a_page_is_read_in_the_charset_that_it_declares_unless_one_is_named(document):
    page = '<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1">Café: 3 €'
    assert document("a.html", page.encode("cp1252")).text == "Café: 3 €"
    assert document("a.html", page.encode(), "utf-8").text == "Café: 3 €"
    with pytest.raises(InputError, match="not UTF-8"):
        document("a.html", "Café".encode("cp1252"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_wins_over_a_pages_charset(plain, encoding):
    assert plain("a.html", "<meta charset=windows-1252>Café".encode(encoding)) == ["Café"]


@pytest.mark.parametrize(
    ("base", "expected"),
    [
        ("5", "5 [power or note 2]"),
        ("(a+b)", "(a+b) [power or note 2]"),
        ("mass / height", "mass / height [power or note 2]"),
        ("9 metres", "9 metres^2"),
        *((base, base) for base in ("$5", "5%", "in 2021", "in Wick")),
    ],
)
def test_a_note_takes_no_power_away(plain, base, expected):
    assert plain("a.html", f"<p>{base}<sup>2</sup><p><sup>2</sup> In May")[0] == expected


def test_nested_menus_are_counted_once(plain, monkeypatch):
    counted, count = [], html_hidden._Contents._counted
    monkeypatch.setattr(html_hidden._Contents, "_counted", lambda self, one: counted.append(one) or count(self, one))
    assert "Open daily." in plain("a.html", "<div class=menu>" * 50 + "<p>Open daily.</p>" + "<a href=/>Pier</a> " * 50)
    assert len(counted) == len(set(counted)) >= 50
