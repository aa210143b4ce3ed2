import re
import shutil
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from urllib.parse import urlsplit

import pytest
import tiny_deeptype
import tiny_gnr
from playwright.sync_api import expect, sync_playwright

import hf_kgd
from hf_kgd.assistant.files import open_files
from hf_kgd.serving.server import Server, listen, url_of
from hf_kgd.serving.visitors.host import Host

TIMEOUT = 20_000  # Only a failing test waits that long.
expect.set_options(timeout=TIMEOUT)


@contextmanager
def _running(app, body_limits=None, port=0):
    server = Server(app, body_limits)
    with listen(port) as listener:
        thread = threading.Thread(target=server.serve_on, args=(listener,), daemon=True)
        thread.start()
        try:
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def running():
    """`with running(app) as address` serves the app on a free port of this computer."""
    return _running


@pytest.fixture
def serve():
    """`serve(app)` gives the address at which the app runs until the test ends."""
    with ExitStack() as servers:
        yield lambda *args, **options: servers.enter_context(_running(*args, **options))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic", no_names])


@pytest.fixture
def visit(browser):
    """Opens a page as a new visitor. The test fails if it tries another host, breaks its policy or throws."""
    contexts, faults = [], []

    def stop(route):
        faults.append(route.request.url)
        route.abort()

    def visit(address, **options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(TIMEOUT)
        # A pattern is matched by the driver, where a function would bring each request through Python.
        context.route(re.compile(rf"^(?!(blob:)?http://{re.escape(urlsplit(address).netloc)}/)"), stop)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page = context.new_page()
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def open_assistant(skt_checkpoint, gnr_parts, tmp_path_factory):
    """Its untrained models are sure of nothing, so it has no threshold."""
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


@pytest.fixture(scope="session")
def host_of(open_assistant):
    """`host_of(*paths)` holds what the command would. `loading` stands for the wait for the models."""

    def host_of(*paths, encoding=None, loading=lambda: True):
        return Host(lambda: loading() and open_assistant, open_files(paths, encoding, cache=False))

    return host_of


@pytest.fixture
def notes(tmp_path):
    """The folder that the server is started on."""
    (tmp_path / "notes/coast").mkdir(parents=True)
    (tmp_path / "notes/coast/tower.md").write_text("# The tower\n\nAda built it. It is tall. It is old.")
    return tmp_path / "notes"


@pytest.fixture
def host(host_of, notes):
    host = host_of(notes)
    host.shared.assistant.result()
    return host
