import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse


class Import(models.Model):
    """One file of sales or of contacts."""

    class Kind(models.TextChoices):
        SALES = "sales"
        CONTACTS = "contacts", "Known contacts"

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done", "Imported"
        UNCHANGED = "unchanged", "Changed nothing"
        UNDOING = "undoing", "Being undone"
        UNDONE = "undone"
        INTERRUPTED = "interrupted", "Interrupted and rolled back"

    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField("file", max_length=255)
    source = models.CharField(max_length=100, blank=True)
    state = models.CharField(max_length=12, choices=State, default=State.RUNNING, db_index=True)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField("when", auto_now_add=True)
    summary = models.TextField("result", blank=True)
    digest = models.CharField(max_length=64, blank=True)  # of its parsed deals
    checksum = models.CharField(max_length=64, blank=True, db_default="")  # of the file's bytes
    # The imports whose rows this one repeats or corrects. They cannot be undone before it is.
    dependencies = models.ManyToManyField("self", symmetrical=False, related_name="dependents")

    def __str__(self) -> str:
        return f"Import {self.pk}"


class Correction(models.Model):
    """An undo record: a sale's values before an import changed it."""

    imported = models.ForeignKey(Import, models.CASCADE, related_name="+")
    sale = models.ForeignKey("Sale", models.CASCADE, related_name="+")
    before = models.JSONField()
    buyers = models.JSONField(null=True)  # {"addresses", "visitor"}, only if they changed: erasure reads these

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(buyers__isnull=False), name="corrected_people")]

    def __str__(self) -> str:
        return f"correction {self.pk}"


def upload_path(instance: object, filename: str) -> str:
    """The initial migration imports this name."""
    return f"sales/{secrets.token_hex(12)}"


class Upload(models.Model):
    """A file between its upload and its import."""

    class Kind(models.TextChoices):
        SALES = "sales"
        CONTACTS = "contacts"
        SPEND = "spend"

    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=upload_path)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # The mapping form as it was last submitted, the header that it was for, and the job's parse error.
    form_data = models.JSONField(default=dict)
    header_digest = models.CharField(max_length=64, blank=True)
    column_hashes = models.JSONField(default=list)
    error_message = models.TextField(blank=True)
    error_option = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return f"upload {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("sales-mapping", args=[self.pk])

    def read(self) -> bytes:
        with self.file.open("rb") as file:
            return bytes(file.read())

    def delete_with_file(self) -> None:
        self.file.delete(save=False)
        Upload.objects.filter(pk=self.pk).delete()


class SavedColumnMapping(models.Model):
    """The mapping form's data for files with one header; see landing.sales.saved_mappings."""

    digest = models.CharField(max_length=64, unique=True)
    column_hashes = models.JSONField(default=list)
    form_data = models.JSONField()

    def __str__(self) -> str:
        return f"column mapping {self.pk}"
