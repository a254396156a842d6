"""The admin's pages for people, tokens, the audit log and model profiles."""

from profiles.admin import identity, profiles, tenants

__all__ = ["identity", "profiles", "tenants"]
