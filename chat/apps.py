from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "chat"

    def ready(self) -> None:
        # Importing these registers their kinds of job, and the Celery task.
        from chat.actions import app_calls  # noqa: F401
        from chat.context import summariser  # noqa: F401
        from chat.jobs import tasks  # noqa: F401
        from chat.turns import runner, titles  # noqa: F401
