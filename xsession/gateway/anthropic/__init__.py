"""Anthropic Messages, as clients speak it to the gateway."""
