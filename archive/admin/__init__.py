"""Retention's pages in the Django admin."""

from archive.admin import conversations, holds, policies, queue, safeguard

__all__ = ["conversations", "holds", "policies", "queue", "safeguard"]
