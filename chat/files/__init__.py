"""Attachments and project files: reading them, storing them, and showing them to a model."""
