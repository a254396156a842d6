from django.apps import AppConfig


class OffboardingConfig(AppConfig):
    name = "archive.offboarding"

    def ready(self) -> None:
        from archive.offboarding import job  # noqa: F401
        from chat.conversations import inventory

        inventory.NOT_CONTENT["offboarding.Offboarding"] = "an admin's decision, and how far it has come"
