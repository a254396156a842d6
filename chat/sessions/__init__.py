"""Logical sessions: units of work that conversations and outside clients share."""
