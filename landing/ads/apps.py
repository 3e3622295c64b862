from importlib import import_module

from django.apps import AppConfig


class AdsConfig(AppConfig):
    name = "landing.ads"

    def ready(self) -> None:
        import_module("landing.ads.meta")
