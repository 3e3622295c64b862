from django.apps import AppConfig
from django.db.backends.signals import connection_created

from landing.core import throttling


class CoreConfig(AppConfig):
    name = "landing.core"

    def ready(self) -> None:
        connection_created.connect(throttling.track_waiting_writers)
