"""Telling programs what happened: signed requests, sent at least once."""
