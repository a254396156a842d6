"""Feeds our parsers changed copies of valid samples. See docs/fuzzing.md."""
