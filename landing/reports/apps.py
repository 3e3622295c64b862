from importlib import import_module

from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "landing.reports"

    def ready(self) -> None:
        import_module("landing.reports.receivers")
