import re
import signal
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from tiny_documents import lines, pdf

import hf_kgd
from hf_kgd.assistant.indexing.vectors import Vectors
from hf_kgd.serving.api.app import BODY_LIMITS, create_app
from hf_kgd.serving.visitors import limits

pytestmark = pytest.mark.browser

MORE = "Tell me more."  # the one line for which even an untrained model must cite a sentence
MILL = {"mill.txt": b"Greta built the mill. It is red."}
MARKUP = "<img src=//other.invalid/a> ![b](//other.invalid/b) **c** $$d$$ ${e} `f` &amp; http://other.invalid"
GUIDE = """\
# Guide

## Visits

😀😀 The guide is **Ada 😀 Voss** today. She waits.

1. Open the gate.
   - Lift the latch.

```
mill --slow
```

| Ticket | Price |
|---|---|
| Child | 9 |

## עברית

הטחנה ישנה.
"""
PHONE = {"viewport": {"width": 360, "height": 700}}


@pytest.fixture
def address(serve, host):
    return serve(create_app(host), BODY_LIMITS)


@pytest.fixture
def script(monkeypatch):
    """`script(path, sentence, answer)` sets the next replies, since untrained models find no answer on purpose."""

    def script(path, sentence, answer=None, page=None):
        def reply(assistant, _):
            indexed = next(own for own in assistant.paths if own.endswith(path))
            text = assistant.document(indexed).text

            def span(words, after=0):
                start = text.index(words, after)
                return {"path": indexed, "start": start, "end": start + len(words), "text": words, "page": page}

            source, other = span(sentence), span(text.strip().splitlines()[-1])
            passages = [own | {"line": None, "headings": [], "score": 0.5} for own in (source, other)]
            claim = {
                "sources": [source | {"line": None, "heading": None}],
                "answer": answer and span(answer, source["start"]),
            }
            unsure = {"status": "unsure", "confidence": 0.9, "response": sentence, "sources": [], "answer": None}
            return unsure | {"passages": passages, "entities": []} | (claim | {"status": "answered"} if answer else {})

        monkeypatch.setattr(hf_kgd.Assistant, "reply", reply)

    return script


def box(page):
    return page.get_by_placeholder("Ask a question")


def type_in(page, line):
    box(page).fill(line)
    page.keyboard.press("Enter")


def say(page, line=MORE):
    """The turn that the line adds."""
    replies = page.locator(".response").count()
    type_in(page, line)
    expect(page.locator(".response")).to_have_count(replies + 1)
    return page.locator(".turn").nth(replies)


def choose(page, files):
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    page.set_input_files("input[type=file]", payloads)


def expect_documents(page, *names):
    expect(page.locator("#documents .name")).to_have_text(names)


def marked(page, kind):
    expect(page.locator(f"#desk mark.{kind}").first).to_be_in_viewport()
    return "".join(page.locator(f"#desk mark.{kind}").all_text_contents())


def assert_accessible(page):
    faults = Axe().run(page).response["violations"]
    assert [(own["id"], own["nodes"][0]["html"]) for own in faults if own["impact"] in ("serious", "critical")] == []


def test_a_reply_opens_its_document_laid_out_beside_the_talk(address, visit, notes, script):
    (notes / "guide.md").write_text(GUIDE)
    page = visit(address)
    expect_documents(page, "tower.md", "guide.md")
    expect(say(page, "Is the Jaguar old?").locator(".entities")).to_contain_text("Jaguar (")
    script("guide.md", "The guide is **Ada 😀 Voss** today.", "Ada 😀 Voss")
    turn = say(page)
    expect(page.locator("#desk mark.answer")).to_have_text("Ada 😀 Voss")
    assert marked(page, "source") == "The guide is  today."
    assert turn.bounding_box()["x"] + turn.bounding_box()["width"] < page.locator("#desk").bounding_box()["x"]
    for selector, texts in {
        "h3, h4": ["Guide", "Visits", "עברית"],
        "ol > li > ul > li": ["Lift the latch."],
        "pre": ["mill --slow"],
        "th, td": ["Ticket", "Price", "Child", "9"],
        "p:dir(rtl)": ["הטחנה ישנה."],
    }.items():
        expect(page.locator(".sheet").locator(selector)).to_have_text(texts)
    turn.locator(".passages button").click()
    assert marked(page, "passage") == "הטחנה ישנה."
    page.get_by_role("button", name="tower.md", exact=True).click()
    expect(page.locator(".sheet h3")).to_have_text("The tower")
    (notes / "guide.md").write_text("It was rewritten.")
    turn.locator(".citation").click()
    expect(page.locator("#desk")).to_contain_text(re.compile("has changed.*The guide is"))
    page.get_by_role("button", name="New talk").click()
    expect(page.locator(".turn")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".turn")).to_have_count(2)


def test_the_talk_shows_items_as_items_and_other_passages_without_their_marks(address, visit, notes, script):
    (notes / "coast/guide.md").write_text("- Open it.\n  2. Lift it.\n\n| **Fee** | [`9`](http://other.invalid/a) |")
    page = visit(address)
    expect(page.locator("#documents li")).to_have_text(["notes/coast", "guide.md", "tower.md"])
    script("guide.md", "- Open it.\n  2. Lift it.", "Lift")
    turn = say(page)
    expect(turn.locator(".response .item")).to_have_text(["• Open it.", "2. Lift it."])
    expect(turn.locator(".response mark")).to_have_text("Lift")
    expect(turn.locator(".passages span")).to_have_text("Fee · 9")
    expect(turn.locator(".citation")).to_have_text("guide.md")
    expect(page.locator("#reader h2")).to_have_text("notes/coast/guide.md")


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["wide", "phone"]
)
def test_every_state_is_accessible_and_not_sure_looks_different(address, visit, script, options):
    page, is_phone = visit(address, **options), "viewport" in options
    choose(page, {"guide.md": GUIDE.encode(), "menu.txt": b"caf\xe9"})
    expect(page.get_by_label("Encoding")).to_be_visible()
    script("guide.md", "She waits.")
    unsure = say(page)
    script("guide.md", "| Child | 9 |", "9")
    answered = say(page)
    expect(unsure).to_contain_text("Not sure")
    expect(unsure.locator(".passages li")).to_have_count(2)
    style = "node => getComputedStyle(node).backgroundColor"
    assert unsure.locator(".reply").evaluate(style) != answered.locator(".reply").evaluate(style)
    assert (int(re.findall(r"\d+", page.locator("body").evaluate(style))[0]) < 50) == is_phone
    if is_phone:
        expect(page.locator("#desk")).to_be_hidden()
        expect(box(page)).to_be_in_viewport(ratio=1)
        assert_accessible(page)
        page.get_by_role("button", name="Documents").click()
        expect(page.get_by_label("Remove guide.md")).to_be_in_viewport()
        assert_accessible(page)
        page.get_by_role("button", name="Talk", exact=True).click()
        answered.locator(".citation").click()
    assert marked(page, "answer") == "9"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert_accessible(page)


def test_the_keyboard_is_enough(address, visit):
    page = visit(address, **PHONE)
    expect(box(page)).to_be_focused()
    page.keyboard.type(MORE)
    page.keyboard.press("Enter")
    expect(page.locator(".citation")).to_be_visible()
    for key in ("Shift+Tab", "Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#desk")).to_be_focused()
    assert marked(page, "source") == "Ada built it."
    page.keyboard.press("Escape")
    expect(box(page)).to_be_focused()


def test_a_pdf_shows_the_cited_page_with_the_answer_marked(address, visit, script):
    page, content = visit(address), lines("Greta built the mill.", y=700)
    choose(page, {"Mill.PDF": pdf(lines("The first page."), content), "safe.pdf": pdf(content, locked=True)})
    expect(page.locator(".refusal")).to_contain_text(re.compile(r"^safe\.pdf\b.*locked"))
    script("Mill.PDF", "Greta built the mill.", "Greta", page=2)
    expect(say(page).locator(".citation")).to_have_text("Mill.PDF · page 2")
    expect(page.locator(".picture mark.answer")).to_be_in_viewport()
    picture, mark = (page.locator(f".picture {tag}").bounding_box() for tag in ("img", "mark.answer"))
    assert (mark["x"] - picture["x"]) / picture["width"] == pytest.approx(72 / 612, abs=0.01)
    assert (mark["y"] - picture["y"]) / picture["height"] == pytest.approx(692 / 792, abs=0.01)
    page.get_by_role("button", name="Zoom").click()
    expect(page.locator(".picture mark.answer")).to_be_in_viewport()
    assert page.locator(".picture img").bounding_box()["width"] > 1.5 * picture["width"]
    assert_accessible(page)
    page.get_by_label("Previous page").click()
    expect(page.locator("#pager span")).to_have_text("Page 1 of 2")
    expect(page.locator(".picture mark")).to_have_count(0)
    page.get_by_role("button", name="Text", exact=True).click()
    expect(page.locator(".sheet mark.answer")).to_have_text("Greta")


def test_a_long_document_is_fetched_as_it_is_scrolled(address, visit, script, monkeypatch):
    monkeypatch.setattr("hf_kgd.serving.layout.blocks.PART_SENTENCES", 20)
    page = visit(address)
    choose(page, {"log.txt": "\n\n".join(f"Day {day} was calm." for day in range(600)).encode()})
    script("log.txt", "Day 300 was calm.", "300")
    say(page)
    assert marked(page, "answer") == "300"
    expect(page.get_by_text("Day 279 was calm.")).to_be_attached()
    expect(page.locator("#desk mark.answer")).to_be_in_viewport()  # What is added above does not move it.
    assert page.locator(".sheet p").count() < 200
    while not page.get_by_text("Day 150 was calm.").count():
        page.locator("#desk").evaluate("desk => { desk.scrollTop = 0; return new Promise(requestAnimationFrame); }")
    days = [int(text.split()[1]) for text in page.locator(".sheet p").all_text_contents()]
    assert days == list(range(days[0], days[-1] + 1))


def test_text_runs_in_the_direction_of_most_of_its_words_and_is_marked_without_spaces(address, visit, script):
    page, arabic = visit(address), "Visa هي البطاقة الوحيدة التي تقبلها الطاحونة في أيام العطلة والأعياد."
    chinese = "磨坊每天上午九点开门，下午五点关门。门票八元。孩子免费，但是必须有大人陪同。"
    choose(page, {"a.md": f"{arabic}\n\n{chinese}\n\n- {arabic}".encode()})
    expect_documents(page, "a.md")
    script("a.md", arabic, "Visa")
    expect(say(page).locator(".response p:dir(rtl)")).to_have_text(arabic)
    expect(page.locator(".sheet [lang=ar]:dir(rtl)")).to_have_text([arabic, arabic])
    script("a.md", "门票八元。", "八元")
    say(page)
    expect(page.locator(".sheet [lang=zh]:dir(ltr) mark")).to_have_text(["门票", "八元", "。"])
    expect(page.locator(".sheet [lang=zh]")).to_have_text(chinese)


def test_the_page_is_there_before_the_models_and_shows_the_progress(serve, visit, host_of, monkeypatch):
    loaded, embedded, embed = threading.Event(), threading.Event(), Vectors.embed_next
    monkeypatch.setattr(Vectors, "embed_next", lambda *args: embedded.wait(60) and embed(*args))
    page = visit(serve(create_app(host_of(loading=lambda: loaded.wait(60)))))
    expect(page.get_by_role("status")).to_contain_text("Loading the models")
    expect(page.locator("#documents")).to_contain_text("once they are read")
    page.get_by_role("button", name="How much is a ticket?").click()
    loaded.set()
    expect(page.get_by_role("status")).to_have_text("Indexing: 0%")
    embedded.set()
    expect(page.locator(".citation")).to_contain_text("lighthouse.md")
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect_documents(page, "lighthouse.md")


def test_users_text_stays_text_on_the_page_in_a_copy_and_in_the_saved_talk(address, visit, script):
    page, name = visit(address, permissions=["clipboard-read", "clipboard-write"]), '<img src=x> "a" & *b* #?.txt'
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dataTransfer.items.add(new File([""], "empty " + name));
        document.querySelector("#talk").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    code = "Run:\n    ```\n    <b>it</b>"
    page.evaluate(drop, [name, f"{MARKUP}\n\n{code}"])
    expect_documents(page, name)
    expect(page.locator(".refusal")).to_contain_text(f"empty {name}")
    script(name, MARKUP, "**c**")
    turn = say(page, f"# {MARKUP}\n- b")
    expect(turn.locator(".question")).to_have_text(f"# {MARKUP} - b")
    expect(turn.locator(".response")).to_have_text(MARKUP)
    expect(page.locator(".sheet p").first).to_have_text(MARKUP)
    expect(page.locator(":is(#talk, #reader, #documents, #notices) :is(img, a)")).to_have_count(0)
    turn.get_by_role("button", name="Copy").click()
    expect(turn).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == f"{MARKUP}\n\nSource: {name}"

    script(name, code, "it")
    say(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save talk").click()
    tokens = MarkdownIt("commonmark").parse(Path(download.value.path()).read_text())
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert [children[0].content for children in inline][1:4] == [f"# {MARKUP} - b", MARKUP, f"Source: {name}"]
    assert [token.content for token in tokens if token.type == "fence"] == [f"{code}\n"]


def test_a_reload_keeps_the_uploads_the_talk_and_the_draft_for_that_visitor_alone(address, visit):
    ada = visit(address)
    choose(ada, MILL)
    say(ada)
    box(ada).fill("Half a tho")
    ada.reload()
    expect_documents(ada, "mill.txt")
    expect(box(ada)).to_have_value("Half a tho")
    assert marked(ada, "source") == "Greta built the mill."
    expect(say(ada).locator(".response")).to_have_text("It is red.")
    (tab := ada.context.new_page()).goto(address)
    expect(tab.locator(".turn")).to_have_count(2)

    boris = visit(address)
    expect(say(boris)).to_contain_text("tower.md")
    assert "mill" not in boris.locator("body").inner_html()
    ada.get_by_role("button", name="Remove all").click()
    expect_documents(ada, "tower.md")
    expect(tab.locator(".note")).to_contain_text("The documents changed")
    expect(ada.locator(".notice")).to_have_count(0)


def test_a_lost_connection_loses_nothing(address, visit):
    page = visit(address)
    choose(page, MILL)
    say(page)
    page.context.set_offline(True)
    type_in(page, MORE)
    expect(page.locator(".notice")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    expect(page.locator(".response")).to_have_text(["Greta built the mill.", "It is red."])
    expect(page.locator(".notice")).to_have_count(0)
    expect_documents(page, "mill.txt")


def test_after_a_restart_the_talk_is_readable_and_the_lost_files_are_named(running, visit, host, host_of):
    with running(create_app(host)) as address:
        page = visit(address)
        choose(page, MILL | {"barn.txt": b"The barn is new."})
        say(page)
    type_in(page, MORE)
    expect(page.locator(".notice")).to_contain_text("cannot be reached")
    with running(create_app(host_of()), port=urlsplit(address).port):
        expect(page.locator(".failed")).to_contain_text("no longer has your files")
        page.reload()
        expect(page.locator(".notice")).to_contain_text("Add them again: mill.txt, barn.txt.")
        expect(page.locator(".response").first).to_have_text("Greta built the mill.")
        expect(page.locator("#desk")).to_contain_text(re.compile("no longer has.*Greta built the mill"))
        choose(page, MILL)
        expect(page.locator(".notice")).to_contain_text("Add them again: barn.txt.")
        assert marked(page, "source") == "Greta built the mill."
        page.get_by_role("button", name="Ask again").click()
        expect(page.locator(".citation")).to_have_count(2)
        page.get_by_label("Dismiss").click()
        expect(page.locator(".notice")).to_have_count(0)


def test_files_that_expired_are_named_and_only_the_last_turns_are_kept(address, visit, monkeypatch):
    page = visit(address)
    choose(page, MILL)
    expect_documents(page, "mill.txt")
    page.evaluate("""async () => {
        const entries = Array.from({ length: 100 }, (_, id) => ({ id, question: `Number ${id}?`, error: "No." }));
        (await import("./scripts/memory.js")).remember({ entries });
    }""")
    type_in(page, MORE)
    expect(page.locator(".citation")).to_contain_text("mill.txt")
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0)
    page.reload()
    expect(page.locator(".notice")).to_contain_text("Add them again: mill.txt.")
    expect(page.locator(".note")).to_contain_text(["Earlier turns", "Your files expired"])
    expect(page.locator(".question").first).to_have_text("Number 1?")


def test_two_files_of_one_name_are_both_kept(address, visit):
    page = visit(address)
    choose(page, MILL)
    choose(page, {"mill.txt": b"Another mill."})
    expect_documents(page, "mill.txt", "mill (2).txt")
    expect(page.locator(".notice")).to_contain_text("this one is mill (2).txt")
    page.get_by_label("Remove mill.txt").click()
    expect(page.locator(".sheet")).to_have_text("Another mill.")


def test_a_refusal_lets_the_visitor_name_that_files_encoding(address, visit):
    page, files = visit(address), {"cp1252": "Un café.", "shift_jis": "水車は古い。"}
    choose(page, {f"{encoding}.txt": text.encode(encoding) for encoding, text in files.items()})
    for encoding, text in files.items():
        for attempt in ("klingon", encoding):
            page.locator(".refusal", has_text=f"{encoding}.txt").get_by_label("Encoding").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.get_by_text("klingon is not")).to_have_count(int(attempt == "klingon"))
        page.locator("#documents .open", has_text=encoding).click()
        expect(page.locator(".sheet")).to_have_text(text)
    expect(page.locator(".notice")).to_have_count(0)


def test_what_is_typed_while_a_reply_is_on_its_way_stays(address, visit, monkeypatch):
    typed, reply = threading.Event(), hf_kgd.Assistant.reply
    monkeypatch.setattr(hf_kgd.Assistant, "reply", lambda *args: typed.wait(60) and reply(*args))
    page = visit(address)
    type_in(page, MORE)
    type_in(page, MORE)
    page.keyboard.type("And who")
    typed.set()
    expect(page.locator(".response")).to_have_text(["Ada built it.", "It is tall."])
    page.keyboard.type(" else?")
    expect(box(page)).to_have_value("And who else?")


def test_a_refusal_can_be_dismissed_and_the_page_goes_on(address, visit, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    page = visit(address)
    expect_documents(page, "tower.md")
    choose(page, {"big.txt": b"a" * 101, "tool.exe": b"MZ", **MILL})
    expect_documents(page, "mill.txt")
    type_in(page, line := "a" * 10_001)
    refusals = [r"^big\.txt .*limit", r"^tool\.exe is not", "10,001 characters"]
    expect(page.locator(".refusal")).to_have_text([re.compile(own) for own in refusals])
    assert box(page).input_value() == line
    for _ in refusals:
        page.get_by_label("Dismiss").first.click()
    expect(page.locator(".notice")).to_have_count(0)
    expect(say(page)).to_contain_text("mill.txt")


@pytest.mark.hub
def test_the_command_marks_the_samples_answer_and_stops_cleanly(visit):
    command = [sys.executable, "-m", "hf_kgd.cli", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            page = visit(next(line for line in server.stderr if line.startswith("Open http://127.0.0.1:")).split()[1])
            page.get_by_role("button", name="Who built the Skerrow Lighthouse?").click()
            expect(page.locator("#desk mark.answer")).to_contain_text("Ada Voss", timeout=300_000)
            server.send_signal(signal.SIGHUP)
            assert "Traceback" not in server.communicate(timeout=120)[1] and server.returncode == 0
        finally:
            server.kill()
