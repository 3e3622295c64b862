from importlib import import_module

from django.apps import AppConfig


class SalesConfig(AppConfig):
    name = "landing.sales"

    def ready(self) -> None:
        import_module("landing.sales.receivers")
