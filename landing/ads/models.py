import secrets

from django.core.validators import RegexValidator
from django.db import models
from django.utils.crypto import constant_time_compare

from landing.campaigns.models import Campaign
from landing.core.signing import compute_digest

_validate_name = RegexValidator(r"\A\w", "Begin the name with a letter or a digit.")  # never a spreadsheet formula


class GoogleExport(models.Model):
    """A campaign's settings for Google Ads' conversion import."""

    USERNAME = "leadgen"

    campaign = models.OneToOneField(Campaign, models.CASCADE, primary_key=True, related_name="+")
    qualified_name = models.CharField(
        "Conversion action for a qualified lead", max_length=100, default="Qualified lead", validators=[_validate_name]
    )
    sale_name = models.CharField(
        "Conversion action for a sale", max_length=100, default="Sale", validators=[_validate_name]
    )
    password_digest = models.CharField(max_length=64, blank=True)  # empty while the URL is off
    fetched_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Google Ads export of campaign {self.pk}"

    def generate_password(self) -> str:
        """Switch the URL on with a new password, and return it. It is random enough for a fast hash."""
        password = secrets.token_hex(20)
        self.password_digest = compute_digest("google-export", password)
        self.save()
        return password

    def check_credentials(self, username: str, password: str) -> bool:
        is_correct = constant_time_compare(self.password_digest, compute_digest("google-export", password))
        return is_correct and username == self.USERNAME
