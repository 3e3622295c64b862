"""Validation and storage of uploads, and deletion of unreferenced ones."""

import re
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from landing.campaigns import image_names, upload_paths
from landing.campaigns.models import Brand, Campaign, Revision, Upload
from landing.campaigns.uploads import conversion, documents

MEGABYTE = 1024 * 1024
UNUSED_UPLOAD_RETENTION = timedelta(days=7)  # how long a form may stay open with an upload in it
_RASTER_SUFFIXES = ".png,.jpg,.jpeg,.webp,.gif,.avif"
_DESIGN_COLUMNS = ("logo", "favicon", "heading_font", "body_font")
_REFERENCE_COLUMNS = {
    Brand: _DESIGN_COLUMNS,
    Campaign: ("file", "social_image"),
    Revision: (*_DESIGN_COLUMNS, "image", "sections", "thanks_sections", "elements"),
}
_UPLOAD_ID = re.compile(r"(?<=/)[0-9a-f]{24}")


@dataclass(frozen=True)
class UploadKind:
    max_megabytes: int
    accept: str  # for the file input
    directory: str = "images"
    is_in_library: bool = False

    @property
    def too_large_message(self) -> str:
        return f"This file is too large. The limit is {self.max_megabytes} MB."


# Keyed by purpose.
UPLOAD_KINDS = {
    "file": UploadKind(200, ",".join(documents.SIGNATURE_CHECKS)),
    "image": UploadKind(25, f"{_RASTER_SUFFIXES},.svg", is_in_library=True),
    "social_image": UploadKind(25, _RASTER_SUFFIXES),
    "favicon": UploadKind(25, f"{_RASTER_SUFFIXES},.svg"),
    "font": UploadKind(3, ".woff2,.woff,.ttf,.otf", "assets/fonts", is_in_library=True),
}


def store_upload(purpose: str, file: File[Any]) -> Upload:
    """Validate, convert and store `file`. Raises ValidationError."""
    kind, label = UPLOAD_KINDS[purpose], PurePath(file.name or "").stem
    if not file.size:
        raise ValidationError("This file is empty.")
    if file.size > kind.max_megabytes * MEGABYTE:
        raise ValidationError(kind.too_large_message)
    if purpose == "file":
        path = upload_paths.build_gated_file_path(None, documents.validate_document(file).name or "")
        name = default_storage.save(default_storage.generate_filename(path), file)
    else:
        result = conversion.run_converter(purpose, file.read())
        stem, label = f"{kind.directory}/{secrets.token_hex(12)}", result.label or label
        name, *_ = [default_storage.save(stem + suffix, ContentFile(data)) for suffix, data in result.files.items()]
    label = "".join(filter(str.isprintable, label))[:100]
    return Upload.objects.create(name=name, purpose=purpose, label=label, is_in_library=kind.is_in_library)


def delete_unused_uploads(now: datetime) -> None:
    """Delete the old uploads that are in no library, and that no brand, campaign or revision references."""
    candidates = Upload.objects.filter(is_in_library=False, created_at__lt=now - UNUSED_UPLOAD_RETENTION)
    if not candidates:
        return
    referenced_ids = set()
    for model, columns in _REFERENCE_COLUMNS.items():
        for row in model._default_manager.values_list(*columns).iterator(200):
            referenced_ids.update(_UPLOAD_ID.findall(str(row)))
    for upload in candidates:
        if referenced_ids.isdisjoint(_UPLOAD_ID.findall(upload.name)):
            for name in (upload.name, *image_names.list_renditions(upload.name).values()):
                default_storage.delete(name)
            upload.delete()
