from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "archive.retention"

    def ready(self) -> None:
        from archive.retention import tasks  # noqa: F401  (registers the scheduled task)
