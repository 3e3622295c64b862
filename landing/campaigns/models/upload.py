from django.db import models


class Upload(models.Model):
    """An uploaded file. It is stored before its form is saved, so it may remain unreferenced."""

    name = models.CharField(max_length=255, unique=True)
    purpose = models.CharField(max_length=20, blank=True)  # a key of UPLOAD_KINDS
    label = models.CharField(max_length=100, blank=True)  # the original file name, or a font's family
    is_in_library = models.BooleanField(default=False)  # If so, it is kept although nothing references it.
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name
