import hashlib
import secrets
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from landing.campaigns.models import Campaign


class Scope(models.TextChoices):
    DECIDE = "decide", "Choose a variant for a visitor"
    LEADS = "leads", "Record leads"
    REWARDS = "rewards", "Record rewards"
    SALES = "sales", "Record sales"
    STAGES = "stages", "Set the stages of leads"
    FIGURES = "figures", "Read figures"


def hash_secret(secret: str) -> str:
    """A fast hash is enough: a secret is 256 random bits, so there is nothing to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def derive_secret(nonce: str) -> str:
    """Return a key's secret, "lg_<8 hex digits>_<64 hex digits>", which only `nonce` and SECRET_KEY reproduce."""
    digest = salted_hmac("api-key", nonce, algorithm="sha512").hexdigest()
    return f"lg_{digest[:8]}_{digest[8:72]}"


class KeyQuerySet(models.QuerySet["Key"]):
    def revoke(self) -> int:
        return self.filter(revoked_at=None).update(revoked_at=timezone.now())


class Key(models.Model):
    """An API key with its scopes. The secret is shown once, and only its hash is stored."""

    name = models.CharField(max_length=100)
    prefix = models.CharField("begins with", max_length=11, unique=True, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scopes = models.JSONField(default=list)
    # Not merely an empty list: deleting a key's last campaign must not open all the others to it.
    all_campaigns = models.BooleanField(default=True, editable=False)
    campaigns = models.ManyToManyField(Campaign, blank=True, related_name="+")
    created_at = models.DateTimeField("created", auto_now_add=True)
    last_used_on = models.DateField("last used", null=True, editable=False)
    revoked_at = models.DateTimeField("revoked", null=True, editable=False)

    objects = KeyQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name

    def issue_secret(self, campaigns: Iterable[Campaign] = (), secret: str = "") -> str:
        """Store this new key, for `campaigns` or else for all, and return its secret: `secret`, or a random one."""
        campaigns = list(campaigns)
        validate_key_campaigns(self.scopes, campaigns)
        secret = secret or derive_secret(secrets.token_hex(32))
        self.prefix = secret.rpartition("_")[0]
        self.digest, self.all_campaigns = hash_secret(secret), not campaigns
        self.save()
        self.campaigns.set(campaigns)
        return secret

    @property
    def reach(self) -> str:
        return "all" if self.all_campaigns else ", ".join(one.slug for one in self.campaigns.all()) or "none"


def validate_key_campaigns(scopes: Iterable[str], campaigns: Iterable[Campaign]) -> None:
    if Scope.SALES in scopes and campaigns:
        raise ValidationError("A sale can be credited to any campaign, so a key that records sales must be for all.")
