from importlib import import_module

from django.apps import AppConfig


class HubSpotConfig(AppConfig):
    name = "landing.hubspot"

    def ready(self) -> None:
        import_module("landing.hubspot.transport")
