from django.apps import AppConfig


class ChatConfig(AppConfig):
    name = "chat"

    def ready(self) -> None:
        # Importing these registers their jobs, their periodic work and their receivers.
        from chat.actions import app_calls, giving  # noqa: F401
        from chat.context import summariser  # noqa: F401
        from chat.documents import catching_up as indexing_files  # noqa: F401
        from chat.files import blobs  # noqa: F401
        from chat.jobs import tasks  # noqa: F401
        from chat.notifications import by_mail, failed_jobs, pruning  # noqa: F401
        from chat.projects import reading  # noqa: F401
        from chat.search import catching_up, embedding_job, upkeep  # noqa: F401
        from chat.sessions import services  # noqa: F401
        from chat.turns import loop, stop, titles  # noqa: F401
        from chat.usage import group_pools  # noqa: F401
        from chat.webhooks import deliveries, lapses, outbox  # noqa: F401
