import os
import re
import signal
import subprocess
import sys
import threading

import pytest
from playwright.sync_api import expect
from tiny_documents import PICTURE, lines, pdf

from hf_kgd.assistant.web import guard, visitors

pytestmark = pytest.mark.browser

MARKUP = '<img src=//other.invalid/a> ![b](//other.invalid/b) **c** $$d$$ ${e} {{f}} &amp; __i18n__{"key":"g"}'


def type_in(page, line):
    page.get_by_placeholder("Ask a question").fill(line)
    page.keyboard.press("Enter")


def say(page, line):
    """The turn that the line adds."""
    replies = page.locator(".response").count()
    type_in(page, line)
    expect(page.locator(".response")).to_have_count(replies + 1)
    return page.locator(".turn").nth(replies)


def choose(page, files):
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    page.set_input_files("input[type=file]", payloads)


def test_every_reply_keeps_its_evidence_beside_it(address, visit):
    page = visit(address)
    first, second = say(page, "Tell me more."), say(page, "Tell me more.")
    for turn in (first, second):
        expect(turn.locator(".source .where")).to_have_text("notes/coast/tower.md · The tower")
        expect(turn.locator(".source blockquote")).to_have_text("Ada built it. It is tall. It is old.")
        talk, evidence = turn.locator(".talk").bounding_box(), turn.locator(".evidence").bounding_box()
        assert evidence["y"] == talk["y"] and evidence["x"] > talk["x"] + talk["width"]
    assert first.locator("mark.sentence").inner_text() != second.locator("mark.sentence").inner_text()
    asked = say(page, "Is the Jaguar old?")
    expect(asked.locator(".source .odds")).to_have_text(re.compile(r"\d%"), use_inner_text=True)
    expect(asked.locator(".entities")).to_contain_text("Jaguar (")
    expect(page.get_by_placeholder("Ask a question")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".turn")).to_have_count(0)


def test_each_visitor_has_their_own_files_until_they_leave(address, visit, uploads, tmp_path, monkeypatch):
    ada, boris = visit(address), visit(address)
    choose(ada, {"mill.txt": b"Greta built the mill.", "scan.txt": b"\0\1\2", "spare.md": b"It is spare."})
    expect(ada.locator("#drop li")).to_have_text([re.compile(r"^scan\.txt .*binary")])
    ada.get_by_label("Remove spare.md").click()
    expect(ada.locator("#documents .name")).to_have_text(["mill.txt"])
    expect(say(ada, "Tell me more.").locator("mark.sentence")).to_have_text("Greta built the mill.")
    expect(say(boris, "Tell me more.")).to_contain_text("tower.md")
    assert "mill" not in boris.locator("#page").inner_html()
    assert str(tmp_path) not in ada.content()

    closed, close = threading.Event(), visitors.Visitor.close
    monkeypatch.setattr(visitors.Visitor, "close", lambda visitor: (close(visitor), closed.set()))
    assert [file.name for file in uploads()] == ["mill.txt"]
    ada.close()
    assert closed.wait(120) and uploads() == []


def test_a_pdf_is_cited_by_its_page_and_its_scanned_pages_are_named(address, visit):
    page, content = visit(address), lines("Greta built the mill.")
    choose(page, {"Mill.PDF": pdf(PICTURE, content), "safe.pdf": pdf(content, locked=True)})
    expect(page.locator("#drop li")).to_have_text([re.compile(r"^safe\.pdf\b.*locked")])
    expect(page.locator("#documents .warning")).to_contain_text("Mill.PDF: page 1 is scanned")
    expect(say(page, "Tell me more.").locator(".source .where")).to_have_text("Mill.PDF · page 2")


def test_users_text_stays_text(address, visit):
    page, name = visit(address), '<img src=x> "a" & ${b} #?.txt'
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dataTransfer.items.add(new File([""], "empty " + name));
        document.querySelector("#transcript").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, [name, MARKUP])
    expect(page.locator("#documents .name")).to_have_text(name)
    expect(page.locator("#drop li")).to_contain_text(f"empty {name}")
    turn = say(page, "Tell me more.")
    expect(turn.locator("blockquote")).to_have_text(MARKUP)
    expect(turn.locator(".source .where")).to_have_text(name)
    expect(say(page, MARKUP).locator(".line")).to_have_text(MARKUP)
    expect(page.locator("#page :is(img, a, .katex)")).to_have_count(0)


def test_what_is_past_a_limit_is_refused_and_the_page_goes_on(address, visit, host, monkeypatch):
    monkeypatch.setattr(visitors, "MAX_BYTES", 100)
    monkeypatch.setattr(guard, "MAX_EVENT_BYTES", 20_000)
    page = visit(address)
    choose(page, {"big.txt": b"a" * 101, "mill.txt": b"Greta built the mill."})
    expect(page.locator("#drop li")).to_have_text([re.compile(r"^big\.txt .*limit")])
    for length, refusal in [(10_001, "10,001 characters"), (guard.MAX_EVENT_BYTES, "far past the limit")]:
        type_in(page, line := "a" + " " * (length - 2) + "z")
        expect(page.get_by_text(refusal)).to_be_visible()
        assert page.get_by_placeholder("Ask a question").input_value() == line
    expect(say(page, "Tell me more.")).to_contain_text("mill.txt")
    host.close()
    type_in(page, "Hello")
    expect(page.get_by_text("Reload the page.", exact=False).last).to_contain_text("This visit has ended")


@pytest.mark.hub
def test_the_command_marks_the_samples_answer_and_stops_cleanly(browser, tmp_path):
    command = [sys.executable, "-m", "hf_kgd.cli", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={**os.environ, "TMPDIR": tmp_path}) as server:
        try:
            opening = next(line for line in server.stderr if line.startswith("Open http://127.0.0.1:"))
            page = browser.new_page()  # This one obeys the content security policy, as a user's does.
            page.goto(opening.split()[1], timeout=120_000)
            page.get_by_role("button", name="Who built the Skerrow Lighthouse?").click(timeout=120_000)
            expect(page.locator("mark.answer")).to_contain_text("Ada Voss")
            choose(page, {"mill.txt": b"Greta built the mill."})
            expect(page.locator("#documents .name")).to_have_text("mill.txt")
            assert list(tmp_path.rglob("mill.txt"))
            server.send_signal(signal.SIGHUP)
            assert "Traceback" not in server.communicate(timeout=120)[1]
            assert not list(tmp_path.rglob("mill.txt"))
        finally:
            server.kill()
