from django.db import models


class TeamSettings(models.Model):
    """There is at most one row."""

    require_two_factor = models.BooleanField(default=False)

    def __str__(self) -> str:
        return "Team settings"
