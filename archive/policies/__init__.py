"""Retention policies, and the admin's review of what they find."""
