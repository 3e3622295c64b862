import secrets

from django.db import models
from django.urls import reverse

from landing.campaigns.combinations import apply_combination, describe_combination
from landing.campaigns.models import Campaign, Revision
from landing.leads.search import SearchTextField
from landing.rewards.segments import SOURCE_NAMES

# With these in an index, the list is filtered, searched, counted and paged without reading a lead.
_LIST_FIELDS = ["created_at", "id", "status", "revision", "segment", "latest_source", "stage", "search_text"]


def new_key() -> str:
    return secrets.token_hex(12)


class Stage(models.TextChoices):
    """A lead's position in the sales pipeline."""

    NEW = "new"  # not reviewed
    QUALIFIED = "qualified"
    DISQUALIFIED = "disqualified"
    WON = "won"
    LOST = "lost"  # It was qualified, and its deal did not close.


def label_answers(answers: dict[str, str | bool], labels: dict[str, str]) -> list[tuple[str, str | bool]]:
    """Return pairs in the order of `labels`. An answer from another site's form has only its name."""
    return [(labels.get(name, name), answers[name]) for name in labels | answers if name in answers]


class Lead(models.Model):
    """One person in one campaign. Their own later submissions update it."""

    class Status(models.TextChoices):
        ACCEPTED = "accepted"
        PENDING = "pending", "Unconfirmed"  # With double opt-in, it earns and causes nothing until it is confirmed.
        HELD = "held", "Held for review"
        SPAM = "spam"  # Someone has looked at it. Like a held lead, it earns nothing and can be released.

    key = models.CharField(max_length=24, unique=True, default=new_key)  # the lead's id in links and other systems
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="leads", db_index=False)
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="leads", db_index=False)
    combination = models.CharField(max_length=20, blank=True, default="", db_default="")  # of the revision's options
    visitor = models.CharField(max_length=100, db_index=True)
    segment = models.CharField(max_length=40)  # of the first visit, and so with the original source
    original_tags = models.JSONField(default=dict)  # UTM tags and click ids
    latest_source = models.CharField(max_length=20, default="direct")  # of the latest visit that was not direct
    email = models.CharField(max_length=254)  # as typed
    normalized_email = models.CharField(max_length=500)  # from normalize_email, for comparing
    answers = models.JSONField(default=dict)  # the other fields, by name
    tags = models.JSONField(default=dict)  # those of `latest_source`
    consent = models.TextField(blank=True)  # the wording that stood by the form
    confirmation = models.JSONField(null=True)  # the proof of a double opt-in; see landing.leads.confirmation
    status = models.CharField(max_length=10, choices=Status, default=Status.ACCEPTED)
    stage = models.CharField(max_length=12, choices=Stage, default=Stage.NEW, db_default=Stage.NEW)
    hold_reason = models.CharField(max_length=200, blank=True)
    is_simulated = models.BooleanField(default=False)
    is_partial = models.BooleanField(default=False)  # They have sent only the first steps of a form.
    is_announced = models.BooleanField(default=True)  # False while the `accepted` signal waits for the other steps
    created_at = models.DateTimeField()
    search_text = SearchTextField(db_default="", editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["normalized_email", "campaign"], name="one_lead_per_address")]
        indexes = [
            models.Index(fields=["campaign", *_LIST_FIELDS], name="leads_by_time"),
            models.Index(fields=_LIST_FIELDS, name="all_leads_by_time"),
            models.Index(fields=["campaign", "status"], condition=models.Q(status="held"), name="held_leads"),
            models.Index(fields=["created_at"], condition=models.Q(is_announced=False), name="unannounced_leads"),
        ]

    def __str__(self) -> str:
        return f"Lead {self.key[:8]}"  # Never the address: the admin copies this into its log.

    def get_absolute_url(self) -> str:
        return reverse("admin:leads_lead_change", args=[self.pk])

    @property
    def shown_revision(self) -> Revision:
        """The revision with the lead's combination applied. Its `action` is the one that the lead is credited to."""
        return apply_combination(self.revision, self.combination)

    @property
    def options(self) -> dict[str, str]:
        return describe_combination(self.revision, self.combination)

    @property
    def device(self) -> str:
        return self.segment.partition("/")[0]

    @property
    def original_source(self) -> str:
        return self.segment.partition("/")[2]

    @property
    def source_name(self) -> str:
        return SOURCE_NAMES.get(self.original_source, "")

    @property
    def latest_source_name(self) -> str:
        return SOURCE_NAMES.get(self.latest_source, "")


class Submission(models.Model):
    """One filled-in form. The steps of a form share one row."""

    key = models.CharField(max_length=24, unique=True, default=new_key)  # in links, which must not reveal the lead
    lead = models.ForeignKey(Lead, models.CASCADE, related_name="submissions")
    revision = models.ForeignKey(Revision, models.RESTRICT, related_name="+", db_index=False)
    visitor = models.CharField(max_length=100, db_index=True)  # the id in the browser's token
    shown_at = models.FloatField(default=0.0)  # the token's, which identifies the page view
    email = models.CharField(max_length=254)
    answers = models.JSONField(default=dict)
    source = models.CharField(max_length=20)  # the token's latest, like `tags`
    tags = models.JSONField(default=dict)
    consent = models.TextField(blank=True)
    is_partial = models.BooleanField(default=False)
    is_applied = models.BooleanField(default=True)  # False if it came from another browser, and so changed nothing
    hold_reason = models.CharField(max_length=200, blank=True)
    requires_confirmation = models.BooleanField(db_default=False, default=False)  # Its own links then open no file.
    is_conversion_pending = models.BooleanField(default=False)  # The thank-you page has yet to report it to tags.
    created_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"submission {self.pk}"

    @property
    def labelled_answers(self) -> list[tuple[str, str | bool]]:
        """Pairs of label and answer, in the form's order."""
        labels = {spec["name"]: spec["label"] for spec in self.revision.fields}
        return label_answers(self.answers, labels)

    @property
    def source_name(self) -> str:
        return SOURCE_NAMES.get(self.source, "")


class Download(models.Model):
    lead = models.ForeignKey(Lead, models.CASCADE, related_name="downloads")
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"download {self.pk}"


class SpamSignal(models.Model):
    """A recent submit, kept for an hour to tell a flood from an office. Its hashes are keyed and change daily."""

    lead = models.ForeignKey(Lead, models.CASCADE, related_name="+")
    network_hash = models.CharField(max_length=32)  # of the IP address
    browser_hash = models.CharField(max_length=32)  # of that and the User-Agent
    visitor_hash = models.CharField(max_length=32, default="", db_index=True)
    is_fast_submit = models.BooleanField()
    is_repeat = models.BooleanField(default=False)  # The lead existed before, so a flood does not take it along.
    at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["network_hash", "at"], name="spam_signals_by_network")]

    def __str__(self) -> str:
        return f"spam signal {self.pk}"
