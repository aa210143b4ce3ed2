"""What visitors may hold of the server's memory."""

MAX_FILES, MAX_BYTES, MAX_CHARACTERS = 50, 25_000_000, 2_000_000  # for all of one visitor's uploads
MAX_NAME_LENGTH = 255
MAX_UPLOADERS = 20
MAX_CONVERSATIONS = 1000  # about one collection
IDLE_SECONDS = 8 * 3600
