"""Fitting the assistant's scorers."""
