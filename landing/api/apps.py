from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "landing.api"
    verbose_name = "API"
