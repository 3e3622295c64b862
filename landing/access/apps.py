from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate, pre_save

from landing.core.commands import command_finished


class AccessConfig(AppConfig):
    name = "landing.access"

    def ready(self) -> None:
        from landing.access import activity, roles, sessions  # They import models, so not before now.

        auth = apps.get_app_config("auth")
        auth.verbose_name = "Team"  # the heading of the user screens
        # The signal is sent once for each app that has models.
        post_migrate.connect(roles.sync_role_permissions, sender=auth)
        pre_save.connect(sessions.end_sessions_on_status_change, sender="auth.User")
        command_finished.connect(activity.record_command)
