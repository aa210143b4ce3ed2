import json
import socket
from http.client import HTTPConnection
from urllib.parse import quote

import pytest

from hf_kgd.assistant.web import guard, visitors

SECRET = "The safe opens with 4711."


def fetch(address, path, method="GET", body=None, **headers):
    """Sends the path as it is written, dots included."""
    connection = HTTPConnection(address.removeprefix("http://"), timeout=120)
    connection.request(method, path, body, {"Content-Type": "application/json", **headers})
    with connection.getresponse() as response:
        response.text = response.read().decode()
    connection.close()
    return response


def test_no_file_is_served(address, host, uploads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.txt").write_text(SECRET)
    host.arrive("owner")
    assert fetch(address, "/uploads/owner?name=mine.txt", "PUT", SECRET).status == 204
    routes = ["/", "/gradio_api/file=", "/gradio_api/file/", "/uploads/owner/", "/static/", "/assets/", "/svelte/"]
    routes += [f"/{folder}/{up * 20}" for folder in ("static", "assets") for up in ("../", "%2e%2e%2f")]
    for file in ["secret.txt", "mine.txt", tmp_path / "secret.txt", *uploads(), *host.paths[0].rglob("*.md")]:
        for route in routes:
            assert fetch(address, route + quote(str(file))).status in (403, 404), (route, file)
    for path in ["/uploads/owner?name=mine.txt", "/gradio_api/deep_link?session_hash=owner", "/gradio_api/vibe-code"]:
        assert fetch(address, path).status == 404
    assert fetch(address, "/gradio_api/upload", "POST", "{}").status == 404


def test_a_path_or_url_in_place_of_text_is_not_opened(address, host, uploads):
    host.arrive("owner").add("mine.txt", SECRET.encode())
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        url = f"http://127.0.0.1:{decoy.getsockname()[1]}/a.txt"
        for path in (url, str(*uploads())):
            file = {"path": path, "meta": {"_type": "gradio.FileData"}}
            event = json.dumps({"data": [file], "fn_index": 1, "session_hash": "other"})
            assert fetch(address, "/gradio_api/queue/join", "POST", event).status == 400
        for route in ("file", "proxy"):
            assert fetch(address, f"/gradio_api/{route}={url}").status == 404
        decoy.setblocking(False)
        with pytest.raises(BlockingIOError):
            decoy.accept()


def test_only_the_pages_own_host_and_origin_are_answered(address, host, uploads):
    host.arrive("owner")
    for headers in [
        {"Host": "other.invalid"},
        {"Host": "127.0.0.1.other.invalid"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ]:
        assert fetch(address, "/", **headers).status == 403
        assert fetch(address, "/uploads/owner?name=a.txt", "PUT", SECRET, **headers).status == 403
    assert fetch(address, "/", Host="localhost:9000", Origin="http://localhost:9000").status == 200  # an SSH tunnel
    assert "Reload" in fetch(address, "/uploads/nobody?name=a.txt", "PUT", SECRET).text
    assert uploads() == []


def test_the_environment_switches_nothing_on(address):
    page = fetch(address, "/")
    config, _ = json.JSONDecoder().raw_decode(page.text.partition("window.gradio_config = ")[2])
    assert not any(config[name] for name in ("analytics_enabled", "vibe_mode", "mcp_server", "run_history"))
    assert config["root"] == address
    assert page.getheader("Content-Security-Policy").startswith("default-src 'self'")


def test_a_huge_upload_is_refused_before_it_has_all_come(address, host, uploads):
    host.arrive("owner")
    start, length = b"a" * (visitors.MAX_BYTES + 1), {"Content-Length": str(10**12)}
    assert "limit of 25 MB" in fetch(address, "/uploads/owner?name=big.txt", "PUT", start, **length).text
    assert uploads() == []


def test_a_bad_or_huge_event_is_refused(address):
    bodies = {"{": 400, "[]": 400, "[" * 100_000: 400, '{"data": 1}': 400, " " * (guard.MAX_EVENT_BYTES + 1): 413}
    for body, status in bodies.items():
        assert fetch(address, "/gradio_api/queue/join", "POST", body).status == status
