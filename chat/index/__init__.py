"""Writes the search index."""
