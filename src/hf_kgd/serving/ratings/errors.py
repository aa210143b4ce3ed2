"""What a study can refuse, beside bad input."""


class OutOfDateError(Exception):
    """The page shows what the study no longer has, as after a restart or work in another tab."""
