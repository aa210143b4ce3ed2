"""Progress and warnings, which go to standard error."""

import logging
import os
import sys


class _ToStandardError(logging.Handler):
    """It looks the stream up each time, as a prompt stands in for it while the user types."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            sys.stderr.write(f"{self.format(record)}\n")
        except OSError:
            self.handleError(record)


def set_up_messages() -> None:
    """The libraries' notes on loading weights would bury our own progress."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    for name in ("hf_kgd", "transformers.hf_kgd"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [_ToStandardError()], False
        logger.setLevel(logging.INFO)


def delay_progress_bars() -> None:
    """Transformers' bars show only for slow work. This imports it, which takes a second."""
    from transformers.utils.logging import set_tqdm_hook

    set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "delay": 3, "leave": False}))
