"""Training SKT."""
