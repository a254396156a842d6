"""Retention's pages in the Django admin."""

from archive.admin import cases, conversations, holds, policies, queue, safeguard

__all__ = ["cases", "conversations", "holds", "policies", "queue", "safeguard"]
