"""Taking conversations out: one to read, or all that someone owns. See docs/moving.md."""
