import shutil
import threading
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from hf_kgd.serving.server import Server, listen, url_of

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
        context.route(lambda url: urlsplit(url.removeprefix("blob:")).netloc != urlsplit(address).netloc, stop)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page = context.new_page()
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
