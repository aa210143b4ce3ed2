"""A document as a reader wants to see it, with the offsets that replies cite."""
