"""Retention's pages in the Django admin."""

from archive.admin import (
    cases,
    conversations,
    erasure,
    gateway_records,
    holds,
    offboarding,
    policies,
    queue,
    safeguard,
)

__all__ = [
    "cases",
    "conversations",
    "erasure",
    "gateway_records",
    "holds",
    "offboarding",
    "policies",
    "queue",
    "safeguard",
]
