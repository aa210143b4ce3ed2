"""Loading behind a prompt, a page or a handshake. Importing this needs no torch."""

import gc
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

Loaded = TypeVar("Loaded")

_unfinished = set[Future]()


def in_background(load: Callable[[], Loaded]) -> Future[Loaded]:
    """Start `load`, which does its own slow imports, in a thread that the program's end does not wait for.

    `result()` waits for it, and raises what it raised. So does `await asyncio.wrap_future(...)`, and a waiter that is
    cancelled leaves the loading to the others.

    >>> in_background(lambda: "models").result()
    'models'
    """
    future = Future[Loaded]()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            try:
                loaded = load()
            finally:
                _unfinished.discard(future)
        except BaseException as error:
            future.set_exception(error)
        else:
            future.set_result(loaded)

    _unfinished.add(future)
    threading.Thread(target=run, name="loading", daemon=True).start()
    return future


def is_loading() -> bool:
    return bool(_unfinished)


@contextmanager
def long_lived_objects() -> Iterator[None]:
    """For imports and models, which stay to the end. Searching them for garbage, now and at exit, takes seconds."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
