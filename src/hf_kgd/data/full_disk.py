"""Recognising a full disk in the errors of the libraries that write for us."""

import errno
import os
import re
import sqlite3
from pathlib import Path

from ..errors import InputError, causes

_ERRNOS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
# safetensors, tokenizers and DuckDB keep only the system's text. The last two texts are those of Windows.
_SYSTEM_TEXT = re.compile(
    "No space left on device|Dis[ck] quota exceeded|File too large|not enough space on the disk|The disk is full"
)
# torch.save and numpy drop even that.
_FAILED_WRITE = re.compile(r"file write failed|unexpected pos \d+ vs|iostream error|\d+ requested and \d+ written")
_LIKELY_FULL = "a write failed, as it does on a full disk"


class FullDiskError(InputError, OSError):
    """An output did not fit. It is an `OSError` too, for callers that fall back on any failed write."""

    def __init__(self, path: Path, reason: str, alternative: str = "choose a place on another disk") -> None:
        super().__init__(f"Cannot write {path}: {reason}. Free some space there, or {alternative}.")
        self.path, self.reason, self.alternative = path, reason, alternative

    def __reduce__(self) -> tuple[type, tuple[Path, str, str]]:
        return type(self), (self.path, self.reason, self.alternative)


def full_disk_reason(error: BaseException) -> str | None:
    """The reason in a few words, if `error` comes from a full disk, a quota or a limit on a file's size.

    >>> full_disk_reason(RuntimeError("I/O error: No space left on device (os error 28)"))
    'no space left on device'
    >>> full_disk_reason(FileNotFoundError(errno.ENOENT, "No such file"))
    """
    reasons = [reason for cause in causes(error) if (reason := _reason(cause))]
    return min(reasons, key=lambda reason: reason == _LIKELY_FULL, default=None)


def _reason(error: BaseException) -> str | None:
    if isinstance(error, FullDiskError):
        return error.reason
    if isinstance(error, OSError) and error.errno in _ERRNOS:
        return os.strerror(error.errno).lower()
    if isinstance(error, sqlite3.Error):
        reasons = {sqlite3.SQLITE_FULL: "the disk is full", sqlite3.SQLITE_IOERR_WRITE: _LIKELY_FULL}
        return reasons.get(getattr(error, "sqlite_errorcode", 0))
    if isinstance(error, ValueError):  # These quote users' text, which may be about disks.
        return None
    if text := _SYSTEM_TEXT.search(str(error)):
        return text[0].lower()
    return _LIKELY_FULL if _FAILED_WRITE.search(str(error)) else None
