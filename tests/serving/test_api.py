import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from time import sleep

import pytest
import schemathesis
from anyio import to_thread
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import positive_data_acceptance
from tiny_documents import lines, pdf

from hf_kgd import Assistant, InputError, read_document
from hf_kgd.assistant.indexing.sources import Parsed
from hf_kgd.assistant.indexing.vectors import Vectors
from hf_kgd.documents.formats.pdf_pages import open_pdf
from hf_kgd.serving.api.app import BODY_LIMITS, create_app
from hf_kgd.serving.visitors import limits, parsing

ADA, BORIS = "ada-" + "0" * 16, "boris-" + "1" * 16
MILL = b"Greta built the mill. It is red. It is small."
TOWER = "notes/coast/tower.md"


class Caller:
    def __init__(self, client, visitor=None):
        self.client, self.headers = client, {"X-Visitor": visitor} if visitor else {}

    def call(self, method, route, content=None, **query):
        return self.client.request(method, f"/api/{route}", params=query, content=content, headers=self.headers)

    def get(self, route, **query):
        return self.call("GET", route, **query).json()

    def post(self, route, **body):
        return self.call("POST", route, json.dumps(body))

    def add(self, name, content=MILL, **query):
        return self.call("POST", "documents", content, name=name, **query)

    def paths(self, **query):
        return [document["path"] for document in self.get("documents", **query)["documents"]]

    def more(self, **body):
        """The one line for which even an untrained model must cite a sentence."""
        [source] = self.post("ask", question="Tell me more.", **body).json()["sources"]
        return source["path"], source["text"]


@pytest.fixture
def callers():
    """`callers(host)` gives one without a secret, and two visitors."""
    with ExitStack() as clients:

        def callers(host):
            client = clients.enter_context(TestClient(create_app(host)))
            return [Caller(client, visitor) for visitor in (None, ADA, BORIS)]

        yield callers


def test_a_bare_question_gets_the_assistants_own_reply(callers, host, open_assistant, notes):
    (notes / "fees.csv").write_text("Ticket,Price\nJaguar,18\nChild,9\n")
    anyone, *_ = callers(host)
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # as `curl -d` sends it
    reply = anyone.client.post("/api/ask", content='{"question": "Is the Jaguar old?"}', headers=form).json()
    assistant = open_assistant(notes)

    def as_shown(value):
        return json.loads(json.dumps(value).replace(f"{notes.parent}/", ""))

    assert reply == as_shown(assistant.reply("Is the Jaguar old?")) and reply["entities"]
    assert anyone.post("search", query="tall", k=2).json() == as_shown(assistant.search("tall", 2))
    assert anyone.post("search", query="?!").json() == []


def test_only_questions_that_share_a_visitor_and_a_conversation_follow_one_another(callers, host, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CONVERSATIONS", 3)
    anyone, ada, boris = callers(host)
    first = anyone.more()
    assert first == anyone.more() == ada.more(conversation="a") == boris.more(conversation="a")
    assert ada.more(conversation="b") == first != ada.more(conversation="a")
    assert anyone.more(conversation="a") == first == boris.more(conversation="a")  # His was the longest unused.


def test_uploads_stand_in_for_the_servers_documents_until_they_are_removed(callers, host):
    _, ada, _ = callers(host)
    first = ada.more(conversation="a")
    assert ada.add("Mill (old).TXT").json() == {"path": "Mill (old).TXT", "uploaded": True, "size": 45, "warning": ""}
    assert ada.more(conversation="a") == ("Mill (old).TXT", "Greta built the mill.")
    ada.add("barn.txt", b"The barn is new.")
    assert ada.paths() == ["Mill (old).TXT", "barn.txt"]
    assert ada.get("documents/text", path=TOWER)["text"].startswith("# The tower")  # An earlier reply cites it.
    assert ada.call("DELETE", "documents", path="Mill (old).TXT").status_code == 204
    assert ada.more(conversation="a") == ("barn.txt", "The barn is new.")
    ada.call("DELETE", "documents", path="barn.txt")
    assert ada.more(conversation="a") == first
    ada.add("mill.txt")
    assert ada.call("DELETE", "uploads").status_code == 204
    assert ada.paths() == [TOWER]


def test_no_visitor_reaches_anothers_files(callers, host):
    anyone, ada, boris = callers(host)
    ada.add("mill.pdf", pdf(lines("Greta built the mill.")))
    for other in (anyone, boris):
        assert other.paths() == [TOWER] and other.get("status")["uploads"] == []
        assert "Greta" not in other.post("search", query="Greta built the mill").text
        for route in ("text", "layout", "picture", "marks"):
            assert other.call("GET", f"documents/{route}", path="mill.pdf", page=1).status_code == 404
        assert other.call("DELETE", "documents", path="mill.pdf").status_code == 404
    boris.call("DELETE", "uploads")
    assert ada.call("GET", "documents/picture", path="mill.pdf", page=1).content.startswith(b"\x89PNG")
    assert "X-Visitor must be a secret" in anyone.add("mill.txt").json()["detail"]
    assert Caller(ada.client, "short").add("mill.txt").status_code == 422


def test_no_path_from_a_client_is_opened_and_the_servers_documents_stay(callers, host, notes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("secret.pdf", "notes/.hidden.pdf"):
        (tmp_path / name).write_bytes(pdf(lines("The safe opens with 4711.")))
    _, ada, _ = callers(host)
    for path in ("secret.pdf", "notes/../secret.pdf", "notes/.hidden.pdf", tmp_path / "secret.pdf", tmp_path / TOWER):
        for route in ("text", "layout", "picture", "marks"):
            assert ada.call("GET", f"documents/{route}", path=str(path), page=1).status_code == 404
        assert ada.call("DELETE", "documents", path=str(path)).status_code == 404
    assert ada.call("DELETE", "documents", path=TOWER).status_code == 403
    assert ada.add("secret.pdf", b"").status_code == 422
    assert (tmp_path / TOWER).exists() and (tmp_path / "secret.pdf").exists()


def test_the_text_is_that_which_offsets_count_in(callers, host, notes):
    content = "\ufeff😀 Café.\r\n\r\nThe mill is old.\r\n".encode()
    (notes / "a.txt").write_bytes(content)
    anyone, ada, _ = callers(host)
    ada.add("a.txt", content)
    for caller in (anyone, ada):
        for passage in caller.post("search", query="mill").json():
            stretch = caller.get("documents/text", **{key: passage[key] for key in ("path", "start", "end")})
            assert stretch["text"] == passage["text"]
    assert ada.get("documents/text", path="a.txt")["text"] == read_document(notes / "a.txt").text
    (notes / "a.txt").write_text("It changed.")
    changed = {"path": "notes/a.txt", "start": 3, "end": 11, "text": "changed.", "length": 11}
    assert anyone.get("documents/text", path="notes/a.txt", start=3, end=10**30) == changed
    (notes / "a.txt").unlink()
    assert anyone.call("GET", "documents/text", path="notes/a.txt").status_code == 404


def test_the_list_is_filtered_and_paged_and_hides_the_servers_folder(callers, host, notes, tmp_path):
    for name in ("a.txt", "B.txt", os.fsdecode(b"caf\xe9.txt")):
        (notes / name).write_text("It is text.")
    (notes / "binary.txt").write_bytes(b"\0")
    anyone, *_ = callers(host)
    listing = anyone.get("documents", contains=".TXT", offset=1, limit=2)
    assert listing["total"] == 3 and listing["skipped"][0].startswith("notes/binary.txt holds NUL")
    assert [own["path"] for own in listing["documents"]] == ["notes/a.txt", r"notes/caf\udce9.txt"]
    assert anyone.get("documents/text", path=r"notes/caf\udce9.txt")["text"] == "It is text."


def test_named_files_of_one_name_are_told_apart(callers, host_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = ["2023/report.txt", "2024/report.txt"]
    for path in paths:
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text(f"It is {path[:4]}.")
    anyone, *_ = callers(host_of(*paths))
    assert [anyone.get("documents/text", path=path)["text"] for path in anyone.paths()] == [
        "It is 2023.",
        "It is 2024.",
    ]


def test_a_named_file_is_told_apart_from_its_namesake_in_the_current_folder(callers, host_of, tmp_path, monkeypatch):
    for folder in ("here", "there"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text(f"It is {folder}.")
    monkeypatch.chdir(tmp_path / "here")
    anyone, *_ = callers(host_of(".", tmp_path / "there/a.txt"))
    texts = {anyone.get("documents/text", path=path)["text"] for path in anyone.paths()}
    assert texts == {"It is here.", "It is there."}


def test_a_document_that_is_open_is_read_on_without_a_wait_for_the_index(callers, host, notes, monkeypatch):
    (file := notes / "mill.pdf").write_bytes(pdf(lines("Greta built the mill.")))
    anyone, *_ = callers(host)
    anyone.paths()
    anyone.get("documents/text", path="notes/mill.pdf")
    monkeypatch.delattr(host.shared.assistant.result(), "_index")
    for status in (200, 404):
        for route in ("text", "layout", "picture", "marks"):
            assert anyone.call("GET", f"documents/{route}", path="notes/mill.pdf", page=1).status_code == status
        file.unlink(missing_ok=True)


def test_two_uploads_of_one_name_are_both_kept_but_one_file_only_once(callers, host):
    _, ada, _ = callers(host)
    added = [ada.add("mill.txt", content).json()["path"] for content in (b"It is old.", b"It is new.", b"It is new.")]
    assert added == ["mill.txt", "mill (2).txt", "mill (2).txt"]
    assert [ada.get("documents/text", path=path)["text"] for path in ada.paths()] == ["It is old.", "It is new."]


def test_each_upload_may_name_its_encoding_and_else_has_the_servers(callers, host_of):
    _, ada, _ = callers(host_of(encoding="cp1252"))
    refusal = ada.add("b.txt", "Мельница.".encode("utf-16")).json()
    assert refusal["needs_encoding"] and "--encoding" not in refusal["detail"]
    assert "not an encoding" in ada.add("b.txt", encoding="klingon").json()["detail"]
    assert "not UTF-7 text" in ada.add("b.txt", b"It is +2AA- odd.", encoding="utf-7").json()["detail"]
    ada.add("a.txt", b"It is a caf\xe9.")
    ada.add("b.txt", "Мельница.".encode("utf-16"), encoding="utf-16")
    assert [ada.get("documents/text", path=path)["text"] for path in ada.paths()] == ["It is a café.", "Мельница."]


def test_a_name_that_is_no_documents_is_refused(callers, host):
    _, ada, _ = callers(host)
    for name in ["", ".", "..", "../out.txt", "in/side.txt", "in\\side.txt", "nul\0.txt", "x" * 300 + ".txt", "a.exe"]:
        assert ada.add(name).status_code == 422
    assert ada.paths() == [TOWER]


def test_a_form_is_not_taken_for_the_file_in_it(callers, host):
    _, ada, _ = callers(host)
    refusal = ada.client.post("/api/documents?name=mill.txt", files={"file": MILL}, headers=ada.headers)
    assert refusal.status_code == 422 and "--data-binary" in refusal.text and ada.paths() == [TOWER]


def test_a_bad_body_is_refused_in_words(callers, host):
    anyone, *_ = callers(host)
    for body in ("", "{", "[]", "[" * 100_000, b"\xff\xff", '{"question": 1}', '{"question": "a", "\\ud83d": 1}'):
        refusal = anyone.call("POST", "ask", body)
        assert refusal.status_code in (400, 422) and isinstance(refusal.json()["detail"], str)
    assert "question: " in (detail := anyone.post("ask", question="a" * 10_001).json()["detail"]) and "10000" in detail
    assert anyone.post("ask", question="Half \ud83d an emoji?").status_code == 200


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("FILES", 1, "1 files"), ("BYTES", 19, "MB"), ("CHARACTERS", 19, "19 characters")]
)
def test_the_limits_count_all_of_a_visitors_files(callers, host, monkeypatch, limit, value, words):
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    _, ada, _ = callers(host)
    ada.add("one.txt", b"It is one.")
    refusal = ada.add("two.txt", b"It is two.")
    assert refusal.status_code == 413 and refusal.json()["detail"].startswith("two.txt ") and words in refusal.text
    assert ada.paths() == ["one.txt"]


@pytest.mark.parametrize(("limit", "value"), [("FILES", 1), ("BYTES", 19), ("CHARACTERS", 9), ("UPLOADERS", 1)])
def test_a_file_that_has_no_room_is_refused_before_it_is_parsed(callers, host, monkeypatch, limit, value):
    _, ada, boris = callers(host)
    ada.add("one.txt", b"It is one.")
    monkeypatch.setattr(limits, f"MAX_{limit}", value)
    monkeypatch.delattr(parsing, "parse_document")
    assert (boris if limit == "UPLOADERS" else ada).add("two.txt", b"It is two.").status_code == 413


def test_an_upload_is_parsed_in_another_process_as_a_file_is_here(callers, host, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "json.py").write_text("raise SystemExit('The current folder is not for modules.')")
    (tmp_path / "fees.csv").write_text("Ticket,Price\nCafé 😀,18\n")
    (tmp_path / "mill.pdf").write_bytes(pdf(lines("Greta built the mill."), lines("It is red.")))
    expected = {name: read_document(name) for name in ("fees.csv", "mill.pdf")}
    _, ada, _ = callers(host)
    with open_pdf((tmp_path / "mill.pdf").read_bytes()):  # as while a page's picture is drawn
        for name, document in expected.items():
            ada.add(name, (tmp_path / name).read_bytes())
            assert host.uploads_of(ADA).document(name) == document
    assert ada.add("menu.csv", b"caf\xe9").json()["needs_encoding"]


def test_a_parser_that_is_too_slow_or_crashes_costs_only_its_file(callers, host, monkeypatch):
    _, ada, _ = callers(host)
    with monkeypatch.context() as broken:
        broken.setenv("PYTHONHASHSEED", "no number")  # Python then fails to start.
        assert ada.add("a.csv").json()["detail"].startswith("a.csv cannot be read")
    monkeypatch.setattr(limits, "PARSING_SECONDS", 0)
    assert ada.add("a.csv").status_code == 413
    assert ada.add("a.txt").status_code == 201


def test_files_that_are_removed_are_indexed_no_further(callers, host, monkeypatch):
    resumed, read = threading.Event(), Parsed.read
    monkeypatch.setattr(Parsed, "read", lambda *args: resumed.wait(60) and read(*args))
    _, ada, _ = callers(host)
    ada.add("mill.txt")
    indexing = host.uploads_of(ADA).assistant
    ada.call("DELETE", "uploads")
    resumed.set()
    assert "removed" in str(indexing.exception(60))


def test_questions_that_queue_leave_threads_for_other_visitors(callers, host, monkeypatch):
    resumed, search, inside = threading.Event(), Assistant.search, threading.Semaphore(0)
    monkeypatch.setattr(Assistant, "search", lambda *args: inside.release() or (resumed.wait(60) and search(*args)))
    anyone, ada, _ = callers(host)
    anyone.client.portal.call(lambda: setattr(to_thread.current_default_thread_limiter(), "total_tokens", 2))
    with ThreadPoolExecutor(4) as threads:
        queued = [threads.submit(anyone.post, "search", query="tall") for _ in range(4)]
        assert inside.acquire(timeout=60)
        ada.add("mill.txt")
        assert ada.more()[0] == "mill.txt" and not any(own.done() for own in queued)
        resumed.set()


def test_only_so_many_visitors_hold_files_and_an_idle_one_loses_them(callers, host, monkeypatch):
    clock = [0]
    for module in ("host", "uploads"):
        monkeypatch.setattr(f"hf_kgd.serving.visitors.{module}.monotonic", lambda: clock[0])
    monkeypatch.setattr(limits, "MAX_UPLOADERS", 1)
    _, ada, boris = callers(host)
    ada.add("one.txt")
    for _ in range(2):
        clock[0] += limits.IDLE_SECONDS - 1
        assert boris.add("two.txt").status_code == 413 and ada.paths() == ["one.txt"]
    clock[0] += limits.IDLE_SECONDS
    assert boris.add("two.txt").status_code == 201 and ada.paths() == [TOWER]


def test_while_the_models_load_the_status_says_so_and_a_question_waits(callers, host_of):
    loaded = threading.Event()
    anyone, ada, _ = callers(host_of(loading=lambda: loaded.wait(60)))
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(anyone.more)
        ada.add("mill.txt")
        assert ada.get("documents/text", path="mill.txt")["text"] == MILL.decode()
        status = anyone.get("status")
        assert (status["ready"], status["waiting_for"], reply.done()) == (False, "models", False)
        loaded.set()
        assert reply.result()[0] == "lighthouse.md" and ada.more()[0] == "mill.txt"
    assert ada.get("status")["ready"] and ada.get("status")["waiting_for"] is None


def test_models_that_fail_to_load_are_named(callers, host_of):
    def fail():
        raise InputError("There is no such model.")

    refusal = callers(host_of(loading=fail))[0].post("ask", question="Why?")
    assert refusal.status_code == 503 and "no such model" in refusal.text


@pytest.mark.parametrize(
    ("stage", "owner", "method"), [("reading", Parsed, "read"), ("embedding", Vectors, "embed_next")]
)
def test_one_visitors_upload_holds_up_no_others_reply(callers, host, monkeypatch, stage, owner, method):
    resumed, work = threading.Event(), getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *args: resumed.wait(60) and work(*args))
    _, ada, boris = callers(host)
    ada.add("mill.txt")
    while (status := ada.get("status"))["waiting_for"] != stage or not status["total"]:
        sleep(0.01)
    assert (status["ready"], status["done"], status["total"]) == (False, 0, 1)
    assert boris.post("ask", question="Who built it?").json()["passages"][0]["path"] == TOWER
    assert boris.get("status")["ready"] and not ada.get("status")["ready"]
    resumed.set()
    assert ada.more()[0] == "mill.txt"


def test_visitors_who_talk_at_once_hear_what_they_would_alone(callers, host):
    anyone, *_ = callers(host)

    def talk(name):
        visitor = Caller(anyone.client, name.ljust(16, "-"))
        visitor.add("zoo.txt", f"The ant {name[0]} runs. The bee sleeps. The cat is old.".encode())
        return [visitor.more(conversation="a") for _ in range(3)]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(talk, "1234")) == [talk(f"{number}-alone") for number in "1234"]


def test_the_environment_switches_no_telemetry_on_and_no_page_uses_another_host(callers, host, monkeypatch):
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    assert not any(create_app(host)._telemetry[name] for name in ("auto_configure", "tracing", "metrics", "logs"))
    assert [callers(host)[0].client.get(page).status_code for page in ("/docs", "/redoc")] == [404, 404]


def test_the_api_keeps_to_its_description(serve, host_of, tmp_path):
    (file := tmp_path / "mill.pdf").write_bytes(pdf(lines("Greta built the mill.")))
    schema = schemathesis.openapi.from_url(f"{serve(create_app(host_of(file)), BODY_LIMITS)}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) == 11

    @settings(max_examples=8, suppress_health_check=list(HealthCheck))
    @given(data=st.data())
    def fuzz(operation, data):
        mode = data.draw(st.sampled_from(list(schemathesis.GenerationMode)))
        case = data.draw(operation.as_strategy(generation_mode=mode))
        if mode.is_positive and "path" in (case.query or {}) and data.draw(st.booleans()):
            case.query["path"] = "mill.pdf"  # A random path never gets past "no such document".
        takes_a_file = operation.label == "POST /api/documents"  # No schema can say which bytes are a document.
        case.call_and_validate(excluded_checks=[positive_data_acceptance] * takes_a_file)

    for operation in operations:
        fuzz(operation)
