"""The stored side of `chat.core`: summaries, rules, pins and the next request. See docs/context.md."""
