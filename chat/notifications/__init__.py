"""Telling people that something waits for them: the inbox, and its mail."""
