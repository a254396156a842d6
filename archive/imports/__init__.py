"""Bringing conversations in from other products, and from our own exports. See docs/moving.md."""
