"""A lock that lets replies go before indexing."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from threading import Condition, get_ident


class PriorityLock:
    """Reentrant. Urgent threads take it first, and threads of one kind in the order in which they came."""

    def __init__(self) -> None:
        self._changed, self._arrivals = Condition(), count()
        self._owner: int | None = None
        self._queue = set[tuple[bool, int]]()

    @property
    def waiting(self) -> int:
        return len(self._queue)

    @contextmanager
    def held(self, urgent: bool) -> Iterator[None]:
        if self._owner == get_ident():
            yield
            return
        ticket = not urgent, next(self._arrivals)
        try:
            with self._changed:
                self._queue.add(ticket)
                self._changed.wait_for(lambda: self._owner is None and ticket == min(self._queue))
                self._owner = get_ident()
                self._queue.remove(ticket)
            yield
        finally:
            with self._changed:
                self._queue.discard(ticket)  # Ctrl-C may have ended the wait.
                if self._owner == get_ident():
                    self._owner = None
                self._changed.notify_all()
