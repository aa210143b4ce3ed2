"""What visitors may take of the server's memory and time."""

from ..errors import LimitError

MAX_FILES, MAX_BYTES, MAX_CHARACTERS = 50, 25_000_000, 2_000_000  # for all of one visitor's uploads
MAX_NAME_LENGTH = 255
MAX_UPLOADERS = 20
MAX_PARSERS = 4  # at once, and one for each visitor
MAX_CONVERSATIONS = 1000  # about one collection
PARSING_SECONDS = 300  # for one file
IDLE_SECONDS = 8 * 3600


def check_totals(name: str, files: int = 1, size: int = 0, characters: int = 0) -> None:
    """Refuse the file `name` if a visitor's uploads would come to this much with it."""
    for total, limit, words in (
        (files, MAX_FILES, f"{MAX_FILES} files"),
        (size, MAX_BYTES, f"{MAX_BYTES / 1e6:g} MB"),
        (characters, MAX_CHARACTERS, f"{MAX_CHARACTERS:,} characters of text"),
    ):
        if total > limit:
            raise LimitError(
                f"{name} would take your uploads past the limit of {words}. "
                f"{'Remove some' if files > 1 else 'Split it'}, or name it to hf-kgd serve."
            )
