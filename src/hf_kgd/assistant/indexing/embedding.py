"""Embedding the passages that have no vectors yet, in the foreground or in a background thread."""

import atexit
from threading import Event, Thread, current_thread
from time import monotonic
from weakref import finalize

from tqdm import tqdm

from ..networks import LOCK
from .index import Index

MAX_FOREGROUND_SECONDS = 60.0
_ESTIMATE_AFTER_SECONDS = 2.0
_BATCH, _BACKGROUND_BATCH = 32, 4  # passages. A turn waits for the batch at hand.


class Embedding:
    """With `wait=False`, a job of more than `MAX_FOREGROUND_SECONDS` goes on in a thread of its own."""

    def __init__(self, index: Index, wait: bool) -> None:
        self._index, self._wait = index, wait
        self._worker: Thread | None = None
        self._stop = Event()
        finalize(self, self._stop.set)  # Nobody needs the vectors of an assistant that is gone.

    def embed_pending(self) -> None:
        """Call it with the index's lock held."""
        self._index.progress.expect("embedding", pending := self._index.pending()[0])
        if (self._worker and self._worker.is_alive()) or not pending:
            return
        self._index.progress.in_background = False
        start, done = monotonic(), 0
        with tqdm(desc="Embedding", total=pending, unit="passage", delay=2, leave=False) as progress:
            while count := _embed_next(self._index, _BATCH):
                progress.update(count)
                done, spent = done + count, monotonic() - start
                is_long = spent >= _ESTIMATE_AFTER_SECONDS and spent * pending / done > MAX_FOREGROUND_SECONDS
                if is_long and not self._wait:
                    self._worker = Thread(target=_work, args=(self._index, self._stop), name="embedding", daemon=True)
                    self._index.progress.in_background = True
                    self._worker.start()
                    return


def _embed_next(index: Index, count: int) -> int:
    if embedded := index.embed_next(count):
        index.progress.advance("embedding", embedded)
    else:
        index.progress.expect("embedding", 0)  # Another process may have done the rest.
    return embedded


def _work(index: Index, stop: Event) -> None:
    worker = current_thread()

    def finish() -> None:  # Python cannot end while a thread is inside torch.
        stop.set()
        worker.join()

    atexit.register(finish)
    while not stop.wait(0.005):  # The pause lets a waiting turn take the index.
        # A turn takes the two locks in the other order, so this must not wait for the second.
        with LOCK.held(urgent=False):
            if index.lock.acquire(blocking=False):
                try:
                    if not index.with_memory_fallback(lambda: _embed_next(index, _BACKGROUND_BATCH)):
                        break
                finally:
                    index.lock.release()
    atexit.unregister(finish)
