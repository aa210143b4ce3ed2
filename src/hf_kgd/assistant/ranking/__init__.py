"""From a query to a passage, a sentence and a span, and how sure we are of them."""
