from django.apps import AppConfig


class ArchiveConfig(AppConfig):
    name = "archive"

    def ready(self) -> None:
        # Importing these registers their kinds of job, and the Celery task.
        from archive.imports import tasks  # noqa: F401
        from archive.moves import archiving, purging, restoring  # noqa: F401
        from archive.policies import tasks as scheduled  # noqa: F401
