"""A user's file as text, sentences and passages."""
