"""Forks: independent copies of a conversation's path."""
