"""A reader for each kind of document. Its `InputError` gives the cause and the mend, and the caller adds the file."""
