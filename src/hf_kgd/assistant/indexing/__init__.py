"""Documents as passages, terms and vectors, kept on disk and up to date."""
