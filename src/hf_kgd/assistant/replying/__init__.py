"""The excerpt that answers, and its wording."""
