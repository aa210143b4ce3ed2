"""A terminal's prompt, behind which the models load."""

import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TextIO

PROMPT = "you> "
_CURSOR_UP = "\x1b[A"


class Prompt:
    """Standard error is held back while a line is typed. Enter it before the loading starts, to catch all of that."""

    def __enter__(self) -> "Prompt":
        with suppress(ImportError):  # Windows has no such module, and its console edits lines itself.
            import readline  # noqa: F401 (It gives `input` editing, and a history in memory.)

        self._is_typing = False
        self._messages = _Messages(sys.stderr)
        sys.stderr = self._messages
        return self

    def __exit__(self, *error: object) -> None:
        self._messages.release()
        sys.stderr = self._messages.stream

    def lines(self, loading: Future) -> Iterator[str]:
        """Until the input ends. If `loading` fails, its error is raised without waiting for the line."""

        def raise_failure(*_: object) -> None:
            if self._is_typing and loading.done():
                loading.result()

        def wake_if_failed(_: Future) -> None:
            if loading.exception():
                signal.pthread_kill(prompting, signal.SIGURG)

        # Only a signal ends the wait for a key. Nothing else uses this one, and a late one does no harm.
        if hasattr(signal, "SIGURG") and (prompting := threading.get_ident()) == threading.main_thread().ident:
            signal.signal(signal.SIGURG, raise_failure)
            loading.add_done_callback(wake_if_failed)
        with suppress(EOFError):
            while True:
                with self._typing():
                    raise_failure()
                    line = input(PROMPT * sys.stdout.isatty())
                yield line

    @contextmanager
    def _typing(self) -> Iterator[None]:
        self._messages.hold()
        if not sys.stdout.isatty():  # The prompt must stay out of a file of replies.
            print(PROMPT, end="", file=self._messages.stream, flush=True)
        self._is_typing = True
        try:
            yield
        except Exception:
            print(file=self._messages.stream)  # Nobody has ended the line.
            raise
        finally:
            self._is_typing = False
            self._messages.release()


class _Messages:
    """A stream that can hold its lines back. It starts by holding."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self._lock = stream, threading.RLock()
        self._held: list[str] | None = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        with self._lock:
            if self._held is None:
                return self.stream.write(text)
            if "\r" not in text:  # A progress bar draws itself again.
                self._held.append(text.replace(_CURSOR_UP, ""))
            return len(text)

    def hold(self) -> None:
        with self._lock:
            self._held = self._held or []

    def release(self) -> None:
        with self._lock:
            held, self._held = "".join(self._held or ()), None
            self.stream.writelines(line for line in held.splitlines(keepends=True) if line.strip())
            self.stream.flush()
