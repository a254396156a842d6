"""An installation's data as one ZIP file, and back; and from SQLite to PostgreSQL. See docs/backup.md."""
