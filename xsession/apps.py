from django.apps import AppConfig


class XSessionConfig(AppConfig):
    name = "xsession"

    def ready(self) -> None:
        from xsession import celery  # noqa: F401  (makes it the default application)
