"""The error that a user can fix."""

from collections.abc import Iterator


class InputError(ValueError):
    """Bad input. The message is one line that names the file, the row and the fix."""


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """`error`, then the error that it was raised from or during, and so on."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def first_line(error: BaseException) -> str:
    """A library's error, short enough to stand inside ours."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
