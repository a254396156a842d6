"""Conversations, turns and summaries."""
