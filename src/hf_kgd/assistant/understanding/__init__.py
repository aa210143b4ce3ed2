"""A line and the thread before it, as a query."""
