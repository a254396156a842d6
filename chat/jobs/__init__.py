"""The database is the queue, and Celery wakes it. docs/architecture.md follows a job through."""
