from django.apps import AppConfig


class TenantsConfig(AppConfig):
    name = "profiles.tenants"
    verbose_name = "People"

    def ready(self) -> None:
        from profiles.tenants import any_case, signin  # noqa: F401  (they register lookups and receivers)
