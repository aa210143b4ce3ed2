import shutil
import socket
import tempfile
import threading
from functools import partial
from urllib.parse import urlsplit

import pytest
import tiny_deeptype
import tiny_gnr
from playwright.sync_api import expect, sync_playwright

import hf_kgd
from hf_kgd.assistant.web.server import PageServer
from hf_kgd.assistant.web.visitors import Host

expect.set_options(timeout=120_000)  # Only a failing test waits that long.


@pytest.fixture(scope="session")
def open_assistant(skt_checkpoint, gnr_parts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linker")
    model, processor = tiny_deeptype.make_parts("bilstm", folder)
    return partial(
        hf_kgd.Assistant,
        model=hf_kgd.load(skt_checkpoint),
        reader=tiny_gnr.make_pipeline("transformer", gnr_parts),
        linker=hf_kgd.DeepTypePipeline(model=model, processor=processor),
        kb=folder / "world.kb",
        cache=False,
        min_confidence=0,
    )


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    """Lists the files in the temporary folder, where uploads go."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return lambda: sorted(file for file in folder.rglob("*") if file.is_file())


@pytest.fixture
def host(open_assistant, tmp_path, uploads):
    (tmp_path / "notes/coast").mkdir(parents=True)
    (tmp_path / "notes/coast/tower.md").write_text("# The tower\n\nAda built it. It is tall. It is old.")
    return Host(open_assistant, [str(tmp_path / "notes")])


@pytest.fixture
def address(host, monkeypatch):
    """The address of a running server, whose environment asks for all that it must not do."""
    for name in ("SHARE", "ANALYTICS_ENABLED", "VIBE_MODE", "MCP_SERVER", "RUN_HISTORY"):
        monkeypatch.setenv(f"GRADIO_{name}", "True")
    monkeypatch.setenv("GRADIO_ALLOWED_PATHS", str(host.paths[0].parent))
    monkeypatch.setenv("GRADIO_ROOT_PATH", "/elsewhere")
    server = PageServer(host)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic", no_names])


@pytest.fixture
def visit(browser):
    """Opens a page as a new visitor. The test fails if a page tries another host, or its scripts break."""
    contexts, faults = [], []

    def stop(route):
        faults.append(route.request.url)
        route.abort()

    def visit(address):
        # Without the page's content security policy, which would hide an attempt from this log.
        contexts.append(context := browser.new_context(bypass_csp=True))
        context.route(lambda url: urlsplit(url).netloc != urlsplit(address).netloc, stop)
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(address)
        expect(page.locator(".welcome")).to_be_visible()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
