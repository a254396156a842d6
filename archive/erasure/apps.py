from django.apps import AppConfig


class ErasureConfig(AppConfig):
    name = "archive.erasure"

    def ready(self) -> None:
        from archive.erasure import job  # noqa: F401
        from chat.conversations import inventory

        inventory.NOT_CONTENT["erasure.Erasure"] = "an admin's decision, and how far it is carried out"
