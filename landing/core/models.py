from django.db import models


class MailServer(models.Model):
    """The SMTP server that an admin has entered. There is at most one row, and EMAIL_URL takes precedence."""

    class Security(models.TextChoices):
        STARTTLS = "starttls", "STARTTLS (usually port 587)"
        TLS = "tls", "SSL/TLS (usually port 465)"
        NONE = "none", "None, for a relay that needs no password"

    host = models.CharField("SMTP server", max_length=253)
    port = models.PositiveIntegerField(default=587)
    security = models.CharField("encryption", max_length=10, choices=Security, default=Security.STARTTLS)
    username = models.CharField(max_length=254, blank=True)
    password = models.CharField(max_length=1000, blank=True)
    sender = models.CharField(max_length=320)

    def __str__(self) -> str:
        return self.host
