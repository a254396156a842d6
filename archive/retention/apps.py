from django.apps import AppConfig


class RetentionConfig(AppConfig):
    name = "archive.retention"
