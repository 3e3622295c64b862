from importlib import import_module

from django.apps import AppConfig


class DeliveryConfig(AppConfig):
    name = "landing.delivery"

    def ready(self) -> None:
        import_module("landing.delivery.receivers")
