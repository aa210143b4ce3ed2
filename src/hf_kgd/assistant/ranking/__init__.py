"""Retrieval, reranking and reading: from a query to a passage, a sentence and a span, with a confidence."""
