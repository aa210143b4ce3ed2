import asyncio
import threading
from http.client import HTTPConnection

import pytest
from fastapi import FastAPI, Request

from hf_kgd.serving.assets import asset_routes
from hf_kgd.serving.guard import MAX_BODY_BYTES


@pytest.fixture(scope="module")
def fetch(running, tmp_path_factory):
    """Calls a small app behind the guard. The path is sent as it is written, dots included."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "page").mkdir()
    for name in ("page/index.html", "page/main.js", "page/notes.txt", "secret.js"):
        (folder / name).write_text(name)
    app = FastAPI(routes=asset_routes(folder / "page"))

    @app.post("/json")
    def take_json(body: dict) -> int:
        return len(body)

    @app.post("/large")
    async def take_bytes(request: Request) -> int:
        return len(await request.body())

    with running(app, {"/large": 2 * MAX_BODY_BYTES}) as address:

        def fetch(path, body=None, **headers):
            connection = HTTPConnection(address.removeprefix("http://"), timeout=60)
            connection.request("GET" if body is None else "POST", path, body, headers)
            with connection.getresponse() as response:
                response.text = response.read().decode()
            connection.close()
            return response

        yield fetch


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid"},
        {"Host": "127.0.0.1.other.invalid"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_another_host_or_origin_is_refused(fetch, headers):
    assert fetch("/", **headers).status == fetch("/large", "text", **headers).status == 403


def test_a_tunnel_may_change_the_port(fetch):
    assert fetch("/", Host="localhost:9000", Origin="http://localhost:9000").status == 200


def test_a_link_on_another_site_may_be_followed(fetch):
    assert fetch("/", **{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status == 200


def test_every_response_carries_a_strict_policy(fetch):
    for response in (fetch("/"), fetch("/missing"), fetch("/", Origin="null")):
        policy = response.getheader("Content-Security-Policy")
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        assert response.getheader("X-Content-Type-Options") == "nosniff"


def test_a_body_past_its_limit_is_refused_whether_or_not_it_declares_a_length(fetch):
    assert "limit of 2 MB" in fetch("/large", b"a", **{"Content-Length": str(10**12)}).text
    chunks = [b" " * MAX_BODY_BYTES, b"{}"]
    assert fetch("/json", iter(chunks)).status == 413
    assert fetch("/large", iter(chunks)).text == str(MAX_BODY_BYTES + 2)


@pytest.mark.parametrize(
    ("limit", "value", "body"),
    [("REQUESTS", 1, b""), ("BYTES", 5, b"abc"), ("BYTES", MAX_BODY_BYTES, [b"in chunks"])],
)
def test_too_much_that_waits_is_refused_at_once_and_only_for_that_time(serve, monkeypatch, limit, value, body):
    monkeypatch.setattr(f"hf_kgd.serving.guard.MAX_OPEN_{limit}", value)
    app, arrived, resumed = FastAPI(), threading.Event(), threading.Event()

    @app.post("/")
    def wait() -> None:
        arrived.set()
        resumed.wait(60)

    address = serve(app).removeprefix("http://")
    first, second, third = connections = [HTTPConnection(address, timeout=60) for _ in range(3)]
    first.request("POST", "/", body)
    assert arrived.wait(60)
    second.request("POST", "/", body)
    assert second.getresponse().status == 429
    resumed.set()
    assert first.getresponse().read() == b"null"
    third.request("POST", "/", body)
    assert third.getresponse().status == 200
    for connection in connections:
        connection.close()


def test_a_request_that_waits_when_the_server_stops_is_told_so(running, monkeypatch):
    monkeypatch.setattr("hf_kgd.serving.server.GRACE_SECONDS", 0)
    app, arrived = FastAPI(), threading.Event()

    @app.get("/")
    async def wait() -> None:
        arrived.set()
        await asyncio.Event().wait()

    with running(app) as address:
        (connection := HTTPConnection(address.removeprefix("http://"), timeout=60)).request("GET", "/")
        assert arrived.wait(60)
    assert connection.getresponse().status == 503
    connection.close()


def test_only_the_pages_own_files_are_served(fetch):
    assert fetch("/").text == "page/index.html"
    assert fetch("/main.js").getheader("Content-Type").startswith("text/javascript")
    for path in ("/notes.txt", "/../secret.js", "/%2e%2e%2fsecret.js"):
        assert fetch(path).status == 404
